// Forecasts and self-tests. They are remembered in the same form as in Jupyter.

import { button } from './dom.js'
import { store } from './store.js'

export function askQuestion(box) {
  const key = `progress/${box.dataset.question}`
  const buttons = [...box.querySelectorAll('button')]
  const replies = box.querySelectorAll('template')
  const isClosed = () => 'final' in box.dataset && store.values[key]?.choice in buttons

  buttons.forEach((each, choice) => {
    each.onclick = () => {
      const at = Math.max(Date.now() / 1000, (store.values[key]?.at ?? 0) + 1)
      if (!isClosed()) store.set(key, { choice, at })
    }
  })
  store.watch(key, entry => {
    buttons.forEach((each, choice) => {
      each.setAttribute('aria-pressed', choice === entry?.choice)
      each.setAttribute('aria-disabled', isClosed())
    })
    box.querySelector('.course-reply').innerHTML = replies[entry?.choice]?.innerHTML ?? ''
  })
}

// In a notebook the reader guesses before running the next cell. Here its output waits instead.
export function holdBack(output, forecast) {
  const reveal = () => {
    output.hidden = false
    veil.remove()
  }
  const veil = button('Answer the forecast above to see this result, or show it now', reveal)
  output.before(veil)
  output.hidden = true
  store.watch(`progress/${forecast}`, entry => entry && reveal())
}
