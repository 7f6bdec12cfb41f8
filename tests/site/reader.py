"""A reader of the built site, in a browser that can reach no other host."""

import json

from playwright.sync_api import expect

from course_utils.support import layout

SITTING = {
    "word_loss": "def word_loss(p):\n    return -np.log(p).sum()",
    "dog_gap": "dog_gap = 1.909",
    "next_input": "def next_input(true, own, coin, eps):\n    return true if coin < eps else own",
    "run_alone": """def run_alone(camera, w_camera, w_last):
    said = [0]
    for reading in camera:
        said.append(1 if w_camera * reading + w_last * said[-1] > 0 else -1)
    return said[1:]""",
    "light_gap": "def light_gap(y, a, b):\n    return (a == y).mean() - (b == y).mean()",
}
ASK_A_WORKER = """async source => {
    const ask = message => new Promise(resolve => {
        worker.onmessage = ({ data }) => resolve(data)
        worker.postMessage(message)
    })
    if (!window.worker) {
        window.worker = new Worker('_course/worker.js', { type: 'module' })
        await ask('work')
    }
    return ask(JSON.stringify(['run', ['test', source], null]))
}"""


class Reader:
    def __init__(self, browser, host, **device):
        self.host, self.refused, self.errors = host, [], []
        self.window = browser.new_context(**device)
        self.window.set_default_timeout(120_000)
        self.window.route(lambda url: not url.startswith((host.address, "blob:")), self._refuse)
        self.window.on("weberror", lambda error: self.errors.append(str(error.error)))
        self.page = self.window.new_page()

    def _refuse(self, route):
        self.refused.append(route.request.url)
        route.abort()

    def open(self, lesson, query=""):
        unit = layout.lessons()[lesson].parent.name
        self.page.goto(f"{self.host.address}{unit}/{lesson}.html{query}")
        return self.page

    def cell(self, key):
        return self.page.locator(f'.course-cell[data-key="{key}"]')

    def editor(self, exercise):
        return self.cell(exercise).locator(".cm-content")

    def write(self, exercise, code):
        self.editor(exercise).click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)

    def check(self, exercise, code=None):
        """Returns the place of the verdict."""
        if code is not None:
            self.write(exercise, code)
        self.page.get_by_role("button", name=f"Check {exercise}", exact=True).click()
        return self.cell(f"{exercise}-check")

    def stop(self, exercise):
        """Stop a loop at the top level of an answer, once the cells before it have run."""
        expect(self.page.locator(".course-waiting").first).to_have_attribute("data-key", exercise)
        expect(self.page.locator(".course-code.course-waiting")).to_have_count(0)
        self.page.get_by_role("button", name="Stop").click()
        expect(self.cell(exercise)).to_contain_text("You stopped this cell")

    def python(self, source):
        """What a cell shows in a Python of its own. The open page must be the site's first."""
        outputs = json.loads(self.page.evaluate(ASK_A_WORKER, source)["reply"])["outputs"]
        return "".join(each.get("text") or each.get("error", "") for each in outputs)

    def wait_for_python(self):
        self.page.locator(".course-actions button:visible").first.scroll_into_view_if_needed()
        expect(self.page.locator(".course-status")).to_have_text("Python is ready.")
        expect(self.page.locator(".course-waiting")).to_have_count(0)

    def download(self, folder):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name="Download my work").click()
        path = folder / download.value.suggested_filename
        download.value.save_as(path)
        return path

    def open_pack(self, path):
        self.page.locator(".course-bar input[type=file]").set_input_files(path)
        return self.page.locator(".course-report")
