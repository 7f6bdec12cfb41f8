// Ask the worker for one thing at a time. Stopping it is the only way to end an endless loop.

import { asset } from './dom.js'
import { store } from './store.js'

export class Stopped extends Error {}

export class Python extends EventTarget {
  state = 'off' // or 'starting', 'ready', 'busy' or 'failed'
  queue = Promise.resolve()
  generation = 0

  constructor(unit) {
    super()
    this.unit = unit
  }

  // `parts` may be a function, which gives the arguments when the request's turn has come.
  ask(name, parts = []) {
    const generation = this.generation
    const reply = this.queue.then(async () => {
      if (generation !== this.generation) throw new Stopped('')
      if (!this.worker) await this.start()
      const stored = this.sentVersion === store.version ? null : store.values
      const request = JSON.stringify([name, parts instanceof Function ? parts() : parts, stored])
      this.sentVersion = store.version
      const answer = await this.send(request, 'busy')
      for (const [key, value] of Object.entries(answer.changes)) store.set(key, value)
      this.dispatchEvent(new CustomEvent('reply', { detail: answer }))
      return answer
    })
    this.queue = reply.catch(() => {})
    return reply
  }

  async start() {
    this.worker = new Worker(asset('worker.js'), { type: 'module' })
    this.sentVersion = null
    await this.send(this.unit, 'starting')
  }

  send(message, state) {
    this.become(state)
    return new Promise((resolve, reject) => {
      this.reject = reject
      this.worker.onerror = () => this.stop('Its files could not be loaded.')
      this.worker.onmessage = ({ data }) => {
        if ('failure' in data) return this.stop(data.failure)
        this.become('ready')
        resolve(JSON.parse(data.reply))
      }
      this.worker.postMessage(message)
    })
  }

  // The request that is running gets the reason. Those that wait are dropped.
  stop(reason) {
    const hadStarted = this.state !== 'starting'
    this.worker?.terminate()
    this.worker = null
    this.generation += 1
    this.reason = reason
    this.reject(new Stopped(reason))
    this.become(hadStarted ? 'off' : 'failed')
    // Later, so that the cell which was running has heard first.
    if (hadStarted) setTimeout(() => this.dispatchEvent(new Event('stopped')))
  }

  become(state) {
    this.state = state
    this.dispatchEvent(new Event('state'))
  }
}
