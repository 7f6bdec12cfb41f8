// The cells of one page, and the order in which they run.

import { Cell } from './cell.js'
import { element } from './dom.js'
import { playFrames } from './frames.js'
import { holdBack } from './questions.js'
import { store } from './store.js'

export const boxOf = key => document.querySelector(`.course-cell[data-key="${CSS.escape(key)}"]`)

export function newBox({ key, role }) {
  const output = element('div', { className: 'course-output' })
  const box = element('div', { className: `course-cell course-${role}` }, output)
  box.dataset.key = key
  return box
}

export class Notebook extends EventTarget {
  cells = []

  constructor(python, { notebook, cells, imports }) {
    super()
    Object.assign(this, { python, name: notebook, imports })
    this.cells = cells.map(about => new Cell(this, about, boxOf(about.key)))
    this.addReadersCells()
    for (const cell of this.cells) {
      if (cell.frames) playFrames(cell.output.querySelector('.course-frame'), cell.frames)
      if (cell.after) holdBack(cell.output, cell.after)
      if (cell.role === 'written') cell.addTextBox()
    }
    python.addEventListener('stopped', () => this.started && this.runAll())
  }

  // Cells that were added in Jupyter, or edits of a cell that this edition no longer has.
  addReadersCells() {
    const known = new Set(this.cells.map(cell => cell.key))
    const added = store.under(`cell/${this.name}/`).filter(([key]) => !known.has(key))
    for (const [key, edit] of added.sort((a, b) => (a[1].order ?? 0) - (b[1].order ?? 0))) {
      const role = edit.type === 'code' ? 'code' : 'written'
      const about = { key, role, source: edit.source, runs: role === 'code', isAdded: true }
      const box = newBox(about)
      const next = boxOf(edit.before ?? '')
      if (next) next.before(box)
      else document.querySelector('#course-data').before(box)
      box.before(element('p', { className: 'course-note' }, 'A cell of your own:'))
      const isBelow = cell => box.compareDocumentPosition(cell.box) & Node.DOCUMENT_POSITION_FOLLOWING
      const at = this.cells.findIndex(isBelow)
      this.cells.splice(at < 0 ? this.cells.length : at, 0, new Cell(this, about, box))
    }
  }

  async addEditors() {
    const wanted = cell => cell.runs || cell.storeKey in store.values
    const code = this.cells.filter(cell => ['answer', 'code'].includes(cell.role) && wanted(cell))
    if (!code.length) return
    const { makeEditor } = await import('./editor.js')
    for (const cell of code) cell.addEditor(makeEditor)
  }

  // Python is large, so it loads only when the reader comes near a cell that needs it.
  startWhenSeen() {
    const seen = entries => entries.some(entry => entry.isIntersecting) && this.start()
    const observer = new IntersectionObserver(seen, { rootMargin: '1200px' })
    for (const cell of this.cells) if (cell.runs) observer.observe(cell.box)
  }

  start() {
    return (this.started ??= import('./widgets.js').then(({ Display }) => {
      this.display ??= new Display(this.python)
      this.runAll()
    }))
  }

  async runAll() {
    if (this.imports) this.python.ask('prepare', [this.imports]).catch(() => {})
    this.isRunningAll = true
    const cells = this.cells.filter(cell => cell.runs && !cell.wasStopped)
    await Promise.all(cells.map(cell => cell.run()))
    this.isRunningAll = false
    if (this.python.state === 'failed') this.started = null
    this.dispatchEvent(new Event('change'))
  }

  checkOf(cell) {
    return this.cells.find(each => each.key === `${cell.key}-check`)
  }

  async press(cell) {
    await this.start()
    const check = this.checkOf(cell)
    await Promise.all([cell.run(), check?.run()])
    this.dispatchEvent(new Event('change'))
    const users = this.cells.filter(each => each.source.includes(`yours_or_ours("${cell.key}")`))
    if (check?.state === 'right') for (const user of users) if (user.runs) user.run()
  }

  // A verdict speaks of the text that was checked, so an edit takes it back.
  hearEdit(cell) {
    const check = this.checkOf(cell)
    if (!check?.state) return
    check.state = null
    check.output.classList.add('course-outdated')
    this.dispatchEvent(new Event('change'))
  }

  marks() {
    const checks = this.cells.filter(cell => cell.role === 'check' && cell.runs)
    const sum = cells => cells.reduce((total, cell) => total + cell.points, 0)
    return [sum(checks.filter(cell => cell.state === 'right')), sum(checks)]
  }
}
