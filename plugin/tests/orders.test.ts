// @ts-nocheck -- Tests have no types, and `claude plugin validate` would check them.
import { expect, test } from 'claude-code/testing'
import { start } from './host.ts'

const WINDOW = 'CLAUDE_CODE_AUTO_COMPACT_WINDOW'

test('a route beats the call, a type with none follows *, and forks are left alone', async ($, on) => {
  await start($, on, { settings: { routes: { explore: { model: 'haiku' }, plan: {}, '*': { model: 'sonnet' } } } })
  const call = { prompt: 'go', description: 'go', parentModel: 'parent', model: 'asked', background: true, fork: false }
  const modelOf = async more => (await $.agent.spawn({ ...call, ...more })).model

  expect(await modelOf({ subagentType: 'Explore' })).toBe('haiku')
  expect(await modelOf({ subagentType: 'Plan' })).toBe('asked')
  expect(await modelOf({ subagentType: 'constructor' })).toBe('sonnet')
  expect(await modelOf({ subagentType: 'Explore', fork: true })).toBe('asked')
})

for (const original of ['500000', undefined]) {
  test(`with no threshold the window is again ${original}, as the process started`, async ($, on) => {
    const { bridges, clock, env } = await start($, on, { settings: { window: '333000' }, env: { [WINDOW]: original } })
    expect(env[WINDOW]).toBe('333000')

    bridges[0].say({ type: 'settings', routes: {}, commands: [] })
    await clock.settle()

    expect(env[WINDOW]).toBe(original)
  })
}

test('the keep-instruction follows that of the user, on the main thread only', async ($, on) => {
  await start($, on)
  const messages = [{ role: 'user', text: 'hello', toolUses: [] }]
  const sent = async more => (await $.session.compact({ trigger: 'manual', messages, ...more })).skip

  expect(await sent({ instructions: 'keep X' })).toStartWith('keep X\n\nKeep in the summary')
  expect(await sent({ agentId: 'agent' })).toBe('none')
})

test('a ping is dropped if it comes too late or the user is back at work', async ($, on) => {
  const host = await start($, on)
  const ping = async (status, before) => {
    host.status = status
    host.bridges[0].say({ type: 'ping', before })
    await host.clock.settle()
  }

  await ping('idle', Date.now() - 1)
  await ping('busy', Date.now() + 60_000)
  await ping('idle', Date.now() + 60_000)

  expect(host.pings).toBe(1)
  expect(host.bridges[0].factsOf('kept').map(fact => fact.isDone)).toEqual([false, false, true])
  expect(host.bridges[0].factsOf('kept').map(fact => fact.isPutOff)).toEqual([false, true, false])
})

test("the bridge's answer about a launch beats its table", async ($, on) => {
  const { bridges } = await start($, on, { settings: { routes: { '*': { model: 'sonnet' } } } })
  bridges[0].route = { model: 'haiku' }
  const call = { prompt: 'go', description: 'go', parentModel: 'parent', background: true, fork: false }

  expect((await $.agent.spawn({ ...call, subagentType: 'Explore' })).model).toBe('haiku')
})

test('a break is put off by typing that the bridge has not heard of, and a refusal is passed on', async ($, on) => {
  const host = await start($, on)
  const compact = async quietSince => {
    host.bridges[0].say({ type: 'compact', reason: 'break', before: Date.now() + 60_000, quietSince })
    await host.clock.settle()
    return host.bridges[0].factsOf('kept').at(-1)
  }

  host.draft = 'wait'
  expect((await compact(Date.now() - 1000)).isPutOff).toBe(true)
  expect(host.bridges[0].factsOf('draft_changed').length).toBe(1)
  expect((await compact(Date.now())).failure).toContain('word for word')
})

test('a variable that may not be set is told to the bridge once', async ($, on) => {
  const { bridges, clock } = await start($, on, { settings: { window: '333000' }, envDenial: 'by policy' })
  bridges[0].say({ type: 'settings', routes: {}, commands: [], window: '444000' })
  await clock.settle()

  expect(bridges[0].factsOf('denied').map(fact => fact.reason)).toEqual(['by policy'])
})
