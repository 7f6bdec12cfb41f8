// Jupyter drops a message of 10 MiB, and the upload button then waits for ever. So a file that is
// too large is cut just past the lab's limit before it is sent, and Python refuses it as usual.
(() => {
  if (window.courseGuardsUploads) return;
  window.courseGuardsUploads = true;

  function cut({ target: input }) {
    const [file] = input.files;
    if (!file || file.size <= MOST_BYTES) return;
    const shorter = new DataTransfer();
    shorter.items.add(new File([file.slice(0, MOST_BYTES + 1)], file.name));
    input.files = shorter.files;
  }

  // The button's file input is not in the page. It can be reached only as the button clicks it.
  function catchInput({ target }) {
    if (!target.closest?.(".tf-lab .widget-upload")) return;
    const inputs = HTMLInputElement.prototype;
    inputs.click = function () {
      this.addEventListener("change", cut, { capture: true });
      HTMLElement.prototype.click.call(this);
    };
    setTimeout(() => delete inputs.click);
  }

  document.addEventListener("click", catchInput, { capture: true });
})();
