// A slider and a row of buttons, for stored frames and live widgets alike.

import { button, element } from './dom.js'

const decimalsOf = values => Math.max(...values.map(v => (String(v).split('.')[1] ?? '').length))

// Both kinds call `onMove(index, isFinal)`, and have `show(index)` and `index`.
export function slider(label, values, onMove) {
  const input = element('input', { type: 'range', min: 0, max: values.length - 1, step: 1 })
  const readout = element('span', { className: 'course-readout', ariaHidden: 'true' })
  const control = element('label', { className: 'course-slider' }, label, input, readout)
  const decimals = decimalsOf(values)
  control.show = index => {
    const value = values[index]
    input.value = control.index = index
    readout.textContent = typeof value === 'number' ? value.toFixed(decimals) : value
    input.setAttribute('aria-valuetext', readout.textContent)
  }
  const move = isFinal => () => {
    control.show(Number(input.value))
    onMove(control.index, isFinal)
  }
  input.oninput = move(false)
  input.onchange = move(true)
  return Object.assign(control, { values, onMove })
}

export function menu(label, values, onMove) {
  const choose = index => () => {
    control.show(index)
    onMove(index, true)
  }
  const buttons = values.map((value, index) => button(String(value), choose(index)))
  const control = element('div', { className: 'course-menu', role: 'group', ariaLabel: label })
  control.append(element('span', {}, label), ...buttons)
  control.show = index => {
    control.index = index
    buttons.forEach((each, at) => each.setAttribute('aria-pressed', at === index))
  }
  return Object.assign(control, { values, onMove })
}

// When live controls take the place of others, they take over the reader's settings too.
export function carryOver(before, after) {
  const controlsIn = place => [...place.querySelectorAll('.course-slider, .course-menu')]
  const live = controlsIn(after)
  controlsIn(before).forEach((old, at) => {
    const index = live[at]?.values.indexOf(old.values[old.index]) ?? -1
    if (index < 0) return
    if (old.contains(document.activeElement)) {
      queueMicrotask(() => live[at].querySelector('input, button').focus({ preventScroll: true }))
    }
    if (old.wasMoved && index !== live[at].index) {
      live[at].show(index)
      live[at].onMove(index, true)
    }
  })
}
