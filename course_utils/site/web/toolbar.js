// Above each lesson: what Python is doing, the marks so far, and the way in and out for work.

import { button, element } from './dom.js'
import { store } from './store.js'

const LARGEST_PACK = 20e6
const PATIENCE = 1500 // milliseconds that a cell may run before Stop is offered
const STATES = {
  off: '',
  starting: 'Python is starting. You can read on.',
  ready: 'Python is ready.',
  busy: 'Python is ready.',
}
const NOT_STORED =
  'This browser is not storing your work. Press “Download my work” before you leave this page.'

export function addToolbar(python) {
  const status = element('span', { className: 'course-status', role: 'status' })
  const marks = element('b', { className: 'course-marks', role: 'status' })
  const report = element('div', { className: 'course-report', role: 'status' })
  const say = (...lines) => report.replaceChildren(...lines.map(line => element('p', {}, line)))
  const attempt = action => () =>
    action(python, say, picker).catch(error => say(`That did not work. ${error.message}`))

  const picker = element('input', { type: 'file', accept: '.zip', hidden: true })
  picker.onchange = attempt(openPack)
  const buttons = [
    button('Download my work', attempt(download)),
    button('Open a pack', () => picker.click()),
  ]
  const row = element('div', { className: 'course-row' }, ...buttons, picker, marks, status)
  document.querySelector('article h1').after(element('div', { className: 'course-bar' }, row, report))
  say(...JSON.parse(history.state?.report ?? '[]'))
  history.replaceState(null, '')

  const stop = button('Stop', () => python.stop('You stopped this cell.'), 'course-primary')
  const slow = element('p', { role: 'alert', hidden: true }, 'A cell is still running. ', stop)
  const failed = element('p', { role: 'alert', hidden: true })
  const unsaved = element('p', { role: 'alert' }, NOT_STORED)
  document.body.prepend(element('div', { className: 'course-alerts' }, slow, failed, unsaved))

  let timer
  const showState = () => {
    clearTimeout(timer)
    slow.hidden = true
    if (python.state === 'busy') timer = setTimeout(() => (slow.hidden = false), PATIENCE)
    failed.hidden = python.state !== 'failed'
    failed.textContent = `Python could not start. ${python.reason} Press Check or Run to try again.`
    const text = STATES[python.state] ?? ''
    if (status.textContent !== text) status.textContent = text
  }
  const showStorage = () => (unsaved.hidden = !store.isBlocked && !store.unsaved.size)
  python.addEventListener('state', showState)
  store.addEventListener('change', showStorage)
  showState()
  showStorage()

  return notebook =>
    notebook.addEventListener('change', () => {
      const [earned, possible] = notebook.marks()
      marks.textContent = possible ? `Checked here: ${earned} of ${possible} points` : ''
    })
}

async function download(python, say) {
  say('Packing your work…')
  const { problem, name, zip, files } = await python.ask('pack')
  if (problem) return say(problem)
  const bytes = Uint8Array.from(atob(zip), character => character.charCodeAt(0))
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/zip' }))
  element('a', { href, download: name }).click()
  say(`Downloaded ${name}. It holds ${files.join(', ')}.`)
}

async function openPack(python, say, picker) {
  const [file] = picker.files
  picker.value = ''
  if (!file) return
  if (file.size > LARGEST_PACK) return say(`${file.name} is too large. The limit is 20 MB.`)
  say(`Opening ${file.name}…`)
  const address = await new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result)
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(file)
  })
  const { problem, report } = await python.ask('unpack', [file.name, address.split(',')[1] ?? ''])
  if (problem) return say(problem)
  const lines = [`Opened ${file.name}.`, ...report]
  if (store.unsaved.size) return say(...lines)
  // The pack may have added cells, and every check must run again.
  history.replaceState({ report: JSON.stringify(lines) }, '')
  location.reload()
}
