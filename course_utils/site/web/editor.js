// CodeMirror, set up for a few lines of Python.

import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands'
import { pythonLanguage } from '@codemirror/lang-python'
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from '@codemirror/language'
import { EditorView, keymap } from '@codemirror/view'
import { classHighlighter } from '@lezer/highlight'

// Tab indents only in an answer, so that it can pass through the lesson's other cells.
export function makeEditor({ source, label, isAnswer, onEdit, onRun }) {
  const run = () => (onRun(), true)
  const keys = [{ key: 'Shift-Enter', run }, { key: 'Mod-Enter', run }]
  const advice = `Shift+Enter runs it.${isAnswer ? ' To leave, press Escape and then Tab.' : ''}`
  let isQuiet = false
  const view = new EditorView({
    doc: source,
    extensions: [
      keymap.of([...keys, ...defaultKeymap, ...historyKeymap, ...(isAnswer ? [indentWithTab] : [])]),
      pythonLanguage,
      syntaxHighlighting(classHighlighter),
      history(),
      bracketMatching(),
      indentOnInput(),
      indentUnit.of('    '),
      EditorView.contentAttributes.of({ 'aria-label': `${label}. ${advice}` }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && !isQuiet) onEdit(state.doc.toString())
      }),
    ],
  })
  return {
    dom: view.dom,
    show(text) {
      if (text === view.state.doc.toString()) return
      isQuiet = true
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } })
      isQuiet = false
    },
  }
}
