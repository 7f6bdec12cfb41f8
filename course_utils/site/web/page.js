// Bring a lesson's page to life. Its text and stored outputs are already there.

import { element } from './dom.js'
import { newBox, Notebook } from './notebook.js'
import { Python } from './python.js'
import { askQuestion } from './questions.js'
import { addToolbar } from './toolbar.js'

// A mock exam is a notebook in the store, so its page is made from Python's account of it.
async function layOutPaper(python, name, place) {
  const { cells, problem } = await python.ask('paper', [name])
  if (problem) return place.before(element('p', {}, problem))
  const { Display } = await import('./widgets.js')
  const display = new Display(python)
  for (const cell of cells) {
    place.before(cell.role === 'text' ? display.output(cell) : newBox(cell))
  }
  place.parentElement.querySelectorAll('h1')[1]?.remove()
  const scripted = cells.filter(cell => cell.role !== 'text')
  const runnable = scripted.map(cell => ({ ...cell, points: 0, runs: cell.role !== 'written' }))
  return { notebook: name, cells: runnable }
}

async function openLesson(place) {
  let data = JSON.parse(place.textContent)
  const paper = new URLSearchParams(location.search).get('name') ?? ''
  const python = new Python(data.unit ?? (/^(\d-[\w-]+)\//.exec(paper)?.[1] || 'work'))
  const showMarksOf = addToolbar(python)
  document.querySelectorAll('.course-question').forEach(askQuestion)
  if (data.paper) data = await layOutPaper(python, paper, place)
  if (!data) return
  const notebook = new Notebook(python, data)
  showMarksOf(notebook)
  await notebook.addEditors()
  notebook.startWhenSeen()
}

const place = document.querySelector('#course-data')
if (place) openLesson(place)
