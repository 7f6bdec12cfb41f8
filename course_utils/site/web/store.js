// The reader's work, in localStorage. browser/store.py lists the keys.
// Each answer has a key of its own, so two tabs never overwrite each other's answers.

import { siteRoot } from './dom.js'

const FORMAT = 1
const PREFIX = `teacher-forcing/${FORMAT}${siteRoot.pathname}:`

class Store extends EventTarget {
  values = {}
  unsaved = new Set()
  version = 0
  isBlocked = false

  constructor() {
    super()
    this.readAll()
    addEventListener('storage', ({ key, newValue }) => key && this.hear(key, newValue))
    // A page that comes back from the browser's history has missed those events.
    addEventListener('pageshow', ({ persisted }) => persisted && this.readAll())
    addEventListener('beforeunload', event => this.unsaved.size && event.preventDefault())
  }

  readAll() {
    try {
      for (const key of Object.keys(localStorage)) this.hear(key, localStorage.getItem(key))
    } catch {
      this.isBlocked = true
    }
  }

  hear(key, text) {
    if (!key.startsWith(PREFIX) || text === null) return
    try {
      this.keep(key.slice(PREFIX.length), JSON.parse(text))
    } catch (error) {
      console.warn(`${key} cannot be read`, error)
    }
  }

  set(key, value) {
    try {
      localStorage.setItem(PREFIX + key, JSON.stringify(value))
      this.unsaved.delete(key)
    } catch {
      this.unsaved.add(key) // it is still in memory, and so in a download
    }
    this.keep(key, value)
  }

  keep(key, value) {
    this.values[key] = value
    this.version += 1
    this.dispatchEvent(new CustomEvent('change', { detail: key }))
  }

  // Calls `listener` now, and after each change in any tab.
  watch(key, listener) {
    listener(this.values[key])
    this.addEventListener('change', ({ detail }) => detail === key && listener(this.values[key]))
  }

  under(prefix) {
    const found = Object.entries(this.values).filter(([key]) => key.startsWith(prefix))
    return found.map(([key, value]) => [key.slice(prefix.length), value])
  }
}

export const store = new Store()
