// Python, off the page's thread. It passes each request to browser/session.py.

const asset = name => new URL(name + location.search, location.href)

async function download(name) {
  const response = await fetch(asset(name))
  if (!response.ok) throw new Error(`${name} could not be loaded (${response.status})`)
  return response.arrayBuffer()
}

async function start(unit) {
  const loading = import(asset('pyodide/pyodide.mjs').href).then(({ loadPyodide }) =>
    loadPyodide({ indexURL: new URL('pyodide/', location.href).href }),
  )
  const archives = ['libraries.zip', 'course.zip'].map(download)
  const [pyodide, ...contents] = await Promise.all([loading, ...archives])
  for (const content of contents) pyodide.unpackArchive(content, 'zip', { extractDir: '/course' })
  pyodide.runPython('import sys; sys.path.insert(0, "/course")')
  return pyodide.pyimport('course_utils.browser.session').PageSession(unit)
}

let session
onmessage = async ({ data }) => {
  try {
    if (session) return postMessage({ reply: session.answer(data) })
    session = await start(data)
    postMessage({ reply: '{}' })
  } catch (error) {
    postMessage({ failure: String(error.message ?? error) })
  }
}
