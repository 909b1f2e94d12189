// Measures from inside the host, with or without Memo. Each reading is a JSON line in `config.file`.
import fs from 'node:fs'

export const name = 'speed-probe'
export const inject = ['tools', 'sessionQuery']

const TICK_MS = 5

export function apply(ctx, { file }) {
  const record = (kind, ms) => fs.appendFileSync(file, `${JSON.stringify({ kind, ms, at: Date.now() })}\n`)

  // A timer is late by as long as the event loop was blocked.
  let last = performance.now()
  const timer = setInterval(() => {
    const late = performance.now() - last - TICK_MS
    if (late > TICK_MS) record('stall', late)
    last = performance.now()
  }, TICK_MS).unref()
  ctx.effect(() => () => clearInterval(timer))

  let called
  ctx.on('session/event', (_, { type }) => {
    if (type === 'tool/call') called = performance.now()
    if (type === 'tool/result') record('call', performance.now() - called)
  })

  ctx.tools.register({
    name: 'probe_list',
    description: "Time the host's own listing of its sessions.",
    parameters: { type: 'object', properties: {} },
    output: {
      schema: { type: 'object', additionalProperties: true },
      render: (_, value) => [{ type: 'text', text: JSON.stringify(value) }],
    },
    async execute() {
      const began = performance.now()
      const { length } = await ctx.sessionQuery.listSessions()
      return { sessions: length, ms: performance.now() - began }
    },
  })
}
