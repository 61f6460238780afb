// @ts-nocheck -- Tests have no types, and `claude plugin validate` would check them.
import { expect, test } from 'claude-code/testing'
import { start } from './host.ts'

const command = ($, args) => $.command.run({ command: 'pw', args, presentation: { columns: 80, isFullscreen: false } })

test('the next bridge gets what the last one never acknowledged, and nothing else', async ($, on) => {
  const { bridges, clock, notices } = await start($, on)
  await $.turn.start({ text: '', turnId: 'on record' })
  await clock.settle()
  bridges[0].isHung = true
  await $.turn.start({ text: '', turnId: 'lost' })

  bridges[0].die()
  await clock.settle()
  await clock.advance(100)

  expect(bridges[1].facts[0].type).toBe('hello')
  expect(bridges[1].factsOf('turn_start').map(fact => fact.turnId)).toEqual(['lost'])
  expect(notices).toEqual([])
})

test('a hung bridge is waited for once, and again after it has spoken', async ($, on) => {
  const { bridges, clock } = await start($, on)
  bridges[0].isHung = true
  const first = command($, 'first')
  await clock.settle()
  await clock.advance(3000)
  expect((await first).text).toContain('pw doctor')
  expect((await command($, 'second')).text).toContain('pw doctor')

  bridges[0].isHung = false
  bridges[0].say({ type: 'measure' })
  await clock.settle()

  expect((await command($, 'third')).text).toBe('third')
})

test('with no pw the user is told once, however long the session lasts', async ($, on) => {
  const { clock, notices } = await start($, on, { hasPw: false })
  await clock.advance(600_000)
  expect(notices).toEqual([expect.stringContaining('pw setup')])
})

test('a bridge that ends with the session is not started again', async ($, on) => {
  const { bridges, clock } = await start($, on)
  await $.session.end({ reason: 'prompt_input_exit', sessionId: 'conversation' })
  bridges[0].die()
  await clock.settle()
  await clock.advance(600_000)
  expect(bridges.map(bridge => bridge.facts.at(-1).type)).toEqual(['end'])
})

test('a first hello that fails is tried again, and the user is told once', async ($, on) => {
  const { bridges, clock, notices } = await start($, on, { refusals: 2 })
  await clock.advance(1000)
  expect(bridges.map(bridge => bridge.facts[0].type)).toEqual(['hello'])
  expect(notices).toEqual([expect.stringContaining('pw doctor')])
})

test('after standing down Claude Code has its own variables, and no bridge is started', async ($, on) => {
  const own = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '500000', CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS: '300000' }
  const { bridges, clock, env } = await start($, on, { settings: { window: '333000' }, env: { ...own } })
  bridges[0].say({ type: 'idle_compaction', isHeld: true })
  await clock.settle()
  expect(env.CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS).toBe('9999999')

  bridges[0].say({ type: 'stand_down' })
  await clock.settle()
  await clock.advance(600_000)

  expect(env).toMatchObject(own)
  expect(bridges.length).toBe(1)
})
