// Draw what Python shows. The course's ipywidgets become the browser's own controls.

import DOMPurify from 'dompurify'
import { menu, slider } from './controls.js'
import { button, element, paperAddress } from './dom.js'

export class Display {
  states = new Map()
  painters = new Map()

  constructor(python) {
    this.python = python
    python.addEventListener('reply', ({ detail }) => this.update(detail.widgets))
  }

  update(changes) {
    for (const [id, change] of Object.entries(changes)) {
      this.states.set(id, { ...this.states.get(id), ...change })
    }
    for (const [id, change] of Object.entries(changes)) {
      for (const paint of this.painters.get(id) ?? []) paint(change)
    }
  }

  watch(id, paint) {
    this.painters.set(id, [...(this.painters.get(id) ?? []), paint])
    paint(this.states.get(id))
  }

  // A pack may be someone else's, so no markup from Python is trusted.
  markup(html) {
    const made = DOMPurify.sanitize(html, { RETURN_DOM_FRAGMENT: true, FORBID_TAGS: ['style'] })
    for (const link of made.querySelectorAll('a[href^="mock-exam"]')) {
      link.href = paperAddress(`${this.python.unit}/${decodeURI(link.getAttribute('href'))}`)
    }
    return made
  }

  output({ widget, html, error, printed, text }) {
    if (widget) return this.widget(widget)
    if (html !== undefined) return element('div', {}, this.markup(html))
    return element('pre', { className: error ? 'course-error' : '' }, error ?? printed ?? text ?? '')
  }

  async tell(id, view, message) {
    const reply = await this.python.ask('tell', () => [id, message()]).catch(() => null)
    view.closest('.course-output')?.append(...(reply?.outputs ?? []).map(o => this.output(o)))
  }

  set(id, view, state) {
    return this.tell(id, view, () => ({ method: 'update', state: state(), buffer_paths: [] }))
  }

  widget(reference) {
    const id = reference.replace('IPY_MODEL_', '')
    const state = this.states.get(id)
    const kind = state._model_name.replace('Model', '')
    const view = (KINDS[kind] ?? unknown).call(this, id, state)
    this.watch(state.layout.replace('IPY_MODEL_', ''), ({ display }) => {
      if (display !== undefined) view.hidden = display === 'none'
    })
    // An answer box waits for this report. See labs/answer_box.py.
    if (state._view_count === 0) this.set(id, view, () => ({ _view_count: 1 }))
    return view
  }
}

const box = className =>
  function (id) {
    const view = element('div', { className })
    this.watch(id, ({ children }) => {
      if (!children) return
      const hadFocus = view.contains(document.activeElement)
      view.replaceChildren(...children.map(child => this.widget(child)))
      if (hadFocus) view.querySelector('input, button')?.focus()
    })
    return view
  }

function html(id) {
  const view = element('div')
  this.watch(id, ({ value }) => value !== undefined && view.replaceChildren(this.markup(value)))
  return view
}

function output(id) {
  const view = element('div', { ariaLive: 'polite' })
  this.watch(id, ({ outputs }) => {
    if (outputs) view.replaceChildren(...outputs.map(each => this.output(each)))
  })
  return view
}

function pushButton(id) {
  const click = () => ({ method: 'custom', content: { event: 'click' } })
  const view = button('', () => this.tell(id, view, click))
  this.watch(id, () => {
    const { description, disabled, button_style } = this.states.get(id)
    Object.assign(view, { textContent: description, disabled })
    view.classList.toggle('course-primary', button_style === 'primary')
  })
  return view
}

function text(id, { description }) {
  const input = element('input', { type: 'text', autocomplete: 'off', autocapitalize: 'off' })
  const send = () => this.set(id, input, () => ({ value: input.value }))
  input.onchange = send
  input.onkeydown = ({ key }) => {
    if (key !== 'Enter') return
    send()
    this.tell(id, input, () => ({ method: 'custom', content: { event: 'submit' } }))
  }
  this.watch(id, ({ value }) => value !== undefined && (input.value = value))
  return element('label', { className: 'course-slider' }, description, input)
}

// While Python draws, only the latest position of a control waits for its turn.
function choice(make, id, state, values, stateAt) {
  let isWaiting = false
  const view = make(state.description, values, (_, isFinal) => {
    view.wasMoved = true
    if (isWaiting || !(isFinal || state.continuous_update)) return
    isWaiting = true
    this.set(id, view, () => {
      isWaiting = false
      return stateAt(view.index)
    })
  })
  return view
}

function numbers(id, state) {
  const { min, max, step, value } = state
  const length = Math.round((max - min) / step) + 1
  const values = Array.from({ length }, (_, n) => Number((min + n * step).toFixed(10)))
  const view = choice.call(this, slider, id, state, values, index => ({ value: values[index] }))
  view.show(Math.round((value - min) / step))
  return view
}

const options = make =>
  function (id, state) {
    const view = choice.call(this, make, id, state, state._options_labels, index => ({ index }))
    view.show(state.index)
    return view
  }

const unknown = () => element('p', {}, 'This kind of widget works only in Jupyter.')

const KINDS = {
  VBox: box('course-column'),
  HBox: box('course-row'),
  Box: box('course-row'),
  HTML: html,
  Output: output,
  Button: pushButton,
  Text: text,
  IntSlider: numbers,
  FloatSlider: numbers,
  SelectionSlider: options(slider),
  ToggleButtons: options(menu),
}
