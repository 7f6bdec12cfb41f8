// One cell of a page: its text as the reader has left it, its buttons, and its output.

import { carryOver } from './controls.js'
import { button, element } from './dom.js'
import { Stopped } from './python.js'
import { store } from './store.js'

export class Cell {
  state = null // of a check: 'right', 'wrong' and so on

  // `about` is what browser/cells.py says of the cell.
  constructor(notebook, about, box) {
    Object.assign(this, about, { notebook, box, blank: about.source })
    this.storeKey = `cell/${notebook.name}/${about.key}`
    this.output = box.querySelector('.course-output')
    if (this.role === 'check') this.output.ariaLive = 'polite'
    store.watch(this.storeKey, edit => {
      const source = edit?.source ?? this.blank
      const isNew = source !== this.source
      this.source = source
      if (isNew) notebook.hearEdit(this)
    })
  }

  save(source) {
    const type = this.role === 'written' ? 'markdown' : 'code'
    const before = this.notebook.cells[this.notebook.cells.indexOf(this) + 1]?.key
    store.set(this.storeKey, { type, before, ...store.values[this.storeKey], source })
  }

  addTextBox() {
    const text = element('textarea', { rows: 6, placeholder: 'Write your answer here.' })
    text.ariaLabel = 'Your written answer'
    text.oninput = () => this.save(text.value || this.blank)
    store.watch(this.storeKey, () => {
      const shown = this.source === this.blank && !this.isAdded ? '' : this.source
      if (text.value !== shown) text.value = shown
    })
    this.box.prepend(text)
    this.addEarlierAnswers()
  }

  addEditor(makeEditor) {
    const isAnswer = this.role === 'answer'
    const editor = makeEditor({
      source: this.source,
      label: isAnswer ? `Your answer to ${this.key}` : 'Python code',
      isAnswer,
      onEdit: source => this.save(source),
      onRun: () => this.runs && this.notebook.press(this),
    })
    this.box.querySelector('.highlight-python')?.remove()
    this.box.prepend(editor.dom)
    const row = element('div', { className: 'course-row course-actions' })
    const name = isAnswer ? 'Check' : 'Run'
    const press = button(name, () => this.notebook.press(this), isAnswer ? 'course-primary' : '')
    const reset = button('Reset', () => this.replaceWith(this.blank))
    if (isAnswer) press.ariaLabel = `Check ${this.key}`
    row.append(...(this.runs ? [press] : []), reset)
    editor.dom.after(row)
    store.watch(this.storeKey, () => {
      editor.show(this.source)
      reset.hidden = this.source === this.blank
    })
    this.addEarlierAnswers()
  }

  // What Reset or a pack replaces is kept, so that no click loses work.
  replaceWith(source) {
    const edit = store.values[this.storeKey]
    const earlier = [...new Set([...(edit.earlier ?? []), this.source])]
    const others = earlier.filter(text => text !== source && text !== this.blank)
    store.set(this.storeKey, { ...edit, source, earlier: others })
  }

  addEarlierAnswers() {
    const list = element('div')
    const summary = element('summary', {}, 'What you had here before')
    const details = element('details', {}, summary, list)
    this.output.before(details)
    store.watch(this.storeKey, edit => {
      details.hidden = !edit?.earlier?.length
      const items = (edit?.earlier ?? []).map(text => [
        element('pre', {}, text),
        button('Use this again', () => this.replaceWith(text)),
      ])
      list.replaceChildren(...items.flat())
    })
  }

  async run() {
    const { python, display } = this.notebook
    this.box.classList.add('course-waiting')
    try {
      const reply = await python.ask('run', () => [this.key, this.source])
      const shown = element('div', {}, ...reply.outputs.map(each => display.output(each)))
      carryOver(this.output, shown)
      this.output.replaceChildren(shown)
      this.output.classList.remove('course-outdated')
      this.state = reply.state
      this.wasStopped = false
    } catch (error) {
      if (!(error instanceof Stopped)) throw error
      if (!error.message || python.state === 'failed') return
      this.wasStopped = true
      const advice = `${error.message} Look for a loop that never ends. Your work is safe.`
      this.output.replaceChildren(element('p', { className: 'course-error', role: 'alert' }, advice))
    } finally {
      this.box.classList.remove('course-waiting')
    }
  }
}
