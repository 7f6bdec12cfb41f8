// Controls that move over pictures which were drawn when the site was built.

import { menu, slider } from './controls.js'
import { asset, element } from './dom.js'

export function playFrames(view, { folder, note, controls: described }) {
  const fetched = []
  const frame = number =>
    (fetched[number] ??= fetch(asset(`${folder}/${number}.html`))
      .then(response => (response.ok ? response.text() : Promise.reject()))
      .catch(() => {
        delete fetched[number]
        return '<p>This picture could not be loaded. Check your connection.</p>'
      }))
  const current = () => controls.reduce((n, each) => n * each.values.length + each.index, 0)

  const controls = described.map(({ label, values, start, is_menu }) => {
    const control = (is_menu ? menu : slider)(label, values, async () => {
      control.wasMoved = true
      const number = current()
      const markup = await frame(number)
      if (number === current()) view.innerHTML = markup
    })
    control.show(start)
    return control
  })

  // The frames are fetched only for a reader who reaches for a control.
  const row = element('div', { className: 'course-row' }, ...controls)
  const count = controls.reduce((n, each) => n * each.values.length, 1)
  const fetchAll = async () => {
    for (let number = 0; number < count && row.isConnected; number++) await frame(number)
  }
  row.addEventListener('pointerdown', fetchAll, { once: true })
  row.addEventListener('focusin', fetchAll, { once: true })
  view.before(row)
  view.after(element('p', { className: 'course-note' }, note))
}
