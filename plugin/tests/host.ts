// @ts-nocheck -- Tests have no types, and `claude plugin validate` would check them.
// Claude Code and `pw bridge` as the plugin sees them, in memory.

import { mock } from 'claude-code/testing'

const START = { cwd: '/app', surface: 'terminal', isInteractive: true }

class Bridge {
  /** Every fact that it was sent. */
  facts = []
  isHung = false
  /** Its answer to a question about a route. An older bridge gives none. */
  route
  #pieces = []
  #reader

  constructor(settings) {
    this.settings = settings
  }

  hear(text) {
    const fact = JSON.parse(text)
    this.facts.push(fact)
    if (this.isHung) return
    if (fact.type === 'hello') this.say({ type: 'settings', routes: {}, commands: [], ...this.settings })
    if (fact.ack) this.say({ type: 'ack', seq: fact.seq, text: fact.args, route: fact.type === 'route' ? this.route : undefined })
  }

  /** In two pieces, as a pipe may deliver it. */
  say(order) {
    const line = `${JSON.stringify(order)}\n`
    for (const text of [line.slice(0, 7), line.slice(7)]) this.#give({ stream: 'stdout', text })
  }

  die() {
    this.#give({ exit: { code: null, signal: 'SIGKILL' } })
  }

  read() {
    return this.#pieces.shift() ?? new Promise(resolve => (this.#reader = resolve))
  }

  factsOf(type) {
    return this.facts.filter(fact => fact.type === type)
  }

  #give(piece) {
    const reader = this.#reader
    this.#reader = undefined
    if (reader === undefined) this.#pieces.push(piece)
    else reader(piece)
  }
}

/** Starts a session. Each bridge that the plugin opens answers its hello with `settings`. */
export async function start($, on, { settings = {}, env = {}, hasPw = true, refusals = 0, envDenial } = {}) {
  const host = { clock: mock.clock(on), bridges: [], env, notices: [], pings: 0, status: 'idle', draft: '' }
  const answers = {
    'session.id': () => 'conversation',
    'session.root': () => '/app',
    'session.model': () => 'claude-opus-5-5',
    'session.info': () => ({ state: { status: host.status } }),
    'session.usage': () => ({ startedAt: 0, context: { window: 1_000_000 }, rateLimits: [] }),
    'prompt.read': () => ({ text: host.draft, cursor: host.draft.length }),
    'tool.list': () => [],
    'command.register': e => ({ command: e.name }),
    'env.get': e => env[e.name],
    'env.set': e => {
      if (envDenial !== undefined) return { deny: envDenial }
      env[e.name] = e.value
      return {}
    },
    'ui.log': e => void host.notices.push(e.text),
    'model.complete': () => ({ isAnswered: true, text: 'ok', usage: { output_tokens: ++host.pings } }),
    'process.send': e => host.bridges.at(-1).hear(e.text),
    'process.close': () => host.bridges.at(-1).die(),
    'process.read': () => host.bridges.at(-1).read(),
  }
  for (const [event, answer] of Object.entries(answers)) on(event, async (_$, e) => ({ value: await answer(e) }))
  on('agent.list', () => (refusals-- > 0 ? { deny: 'not yet' } : { value: [] }))
  on('process.open', () => (hasPw ? { value: { pid: host.bridges.push(new Bridge(settings)) } } : { deny: 'no such program' }))
  on('session.start', (_$, e) => ({ cwd: e.cwd }))
  on('session.end', (_$, e) => ({ sessionId: e.sessionId }))
  on('turn.start', (_$, e) => ({ turnId: e.turnId }))
  on('agent.spawn', (_$, e) => ({ model: e.model ?? e.parentModel, agentId: 'agent' }))
  on('session.compact', (_$, e) => ({ skip: e.instructions ?? 'none' }))
  await $.session.start(START)
  await host.clock.settle()
  return host
}
