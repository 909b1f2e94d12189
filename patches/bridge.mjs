// Memo inside the DeepSeek Harness. It runs Python as a child, offers the child's tools, and
// lets the child read sessions. The two speak JSON-RPC, a message a line. Decisions are Python's.
import { execFile, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

export const name = 'memo-plugin'
export const inject = ['tools', 'sessionQuery']

// The host's environment holds API keys, so the child gets only what it needs.
const PASSED =
  /^(PATH|PATHEXT|HOME|USER(NAME|PROFILE)?|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|TE?MP|XDG_\w+_HOME|SYSTEMROOT|WINDIR|(LOCAL)?APPDATA|MEMO_\w+)$/i
const MAX_BACKLOG_BYTES = 8 << 20
const MAX_RESTARTS = 8
const FIRST_START_MS = 15_000
// Starting Python would take a core from the host while it boots and begins its first turn.
const START_DELAY_MS = 3000
const HOOK_MS = 5000
const EDITS = new Set(['edit', 'write', 'str_replace_editor'])
const SHELLS = new Set(['bash', 'pwsh'])
// To the host a command that exits with a status is no error. It says so in the result's last line.
const FAILED = /^\[(exit code:|Command finished with exit code) -?[1-9]\d*\]$/
const CALL_MS = 120_000

const warn = (text) => process.stderr.write(`memo: ${text}\n`)
const expand = (folder) => path.resolve(folder.replace(/^~(?=$|[/\\])/, () => os.homedir()))

/** On Windows pipx and uv copy the launcher out of its environment, but it names its Python. */
function namedIn(launcher) {
  try {
    const lines = fs.readFileSync(launcher, 'utf8').matchAll(/#!"?([^"\0\r\n]+?python\.exe)/gi)
    return [...lines].map((line) => line[1])
  } catch {
    return []
  }
}

/** The interpreter of the `memo` command: the one that it names, or else the one beside it. */
export function findPython() {
  const exe = process.platform === 'win32' ? '.exe' : ''
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(path.isAbsolute)
  const beside = (memo) => path.join(path.dirname(fs.realpathSync(memo)), `python${exe}`)
  const pythons = folders
    .map((folder) => path.join(folder, `memo${exe}`))
    .filter((memo) => fs.existsSync(memo))
    .flatMap((memo) => [...(exe ? namedIn(memo) : []), beside(memo)])
    .filter(path.isAbsolute)
  return pythons.find((python) => fs.existsSync(python)) ?? (exe ? 'python' : 'python3')
}

/** The host's exact reads, as the child may call them. */
function reads(ctx, slim) {
  const store = () => ctx.get('sessionPersistence')
  return {
    async stat({ id }) {
      const { header, sizeBytes, formatStatus } = (await store()?.stat?.(id)) ?? {}
      return { header, sizeBytes, formatStatus }
    },
    async observeSession({ id }) {
      const seen = await ctx.sessionQuery.observeSession(id, { projectionMode: 'none' })
      try {
        const { header, inheritedEventCount } = seen
        return { header, inheritedEventCount, events: seen.events.map(slim) }
      } finally {
        seen[Symbol.dispose]?.()
      }
    },
    async readRange({ id, from }) {
      const handle = await store().open(id, 'read')
      try {
        const { events } = await handle.read(from)
        const header = handle.header ?? (await store().stat(id)).header
        return { header, events: events.map(slim) }
      } finally {
        await handle.close()
      }
    },
    async readSession({ id }) {
      const { session, inheritedEventCount, events } = await ctx.sessionQuery.readSession(id)
      return { header: session, inheritedEventCount, events: events.map(slim) }
    },
  }
}

/** The Python process, started again whenever it dies. */
class Child {
  #process
  #timer
  #calls = new Map()
  #lastId = 0
  #failures = 0
  #closed = false

  constructor({ python, env, methods, onExit }) {
    Object.assign(this, { python, env, methods, onExit })
  }

  start() {
    if (this.#process || this.#closed) return
    clearTimeout(this.#timer)
    const began = Date.now()
    let child
    try {
      // -P and a neutral folder, so that nothing is imported from the user's project.
      const options = { env: this.env, cwd: path.parse(os.homedir()).root, windowsHide: true }
      child = this.#process = spawn(this.python, ['-P', '-m', 'memo_plugin.hosts.dsh'], options)
    } catch (error) {
      return this.#ended(error.message, began)
    }
    let reason
    child.on('error', (error) => (reason = error.message))
    child.on('close', (code, signal) => this.#ended(signal ?? reason ?? `status ${code}`, began))
    child.stdin?.on('error', () => {}) // 'close' follows, and says why
    child.stderr?.setEncoding('utf8').on('data', (text) => {
      reason = text.trim().split('\n').at(-1)
      process.stderr.write(text)
    })
    // Not readline, which also breaks lines at U+2028.
    let rest = ''
    child.stdout?.setEncoding('utf8').on('data', (text) => {
      const lines = (rest + text).split('\n')
      rest = lines.pop()
      for (const line of lines) this.#receive(child, line).catch((error) => warn(error.name))
    })
  }

  /** A tool call before then starts it at once. */
  startIn(ms) {
    this.#timer = setTimeout(() => this.start(), ms).unref()
  }

  #ended(reason, began) {
    this.#process = undefined
    const problem =
      `Memo's Python process (${this.python}) stopped: ${reason}. ` +
      'If that happens again, run `memo setup dsh`.'
    for (const call of this.#calls.values()) call.reject(new Error(problem))
    this.onExit()
    if (this.#closed) return
    if (Date.now() - began > 60_000) this.#failures = 0
    if (this.#failures === 0) warn(problem)
    // Past the limit, only a tool call tries again.
    if (this.#failures < MAX_RESTARTS) this.startIn(250 * 2 ** this.#failures++)
  }

  async #receive(child, line) {
    const { id, method, params, result, error } = JSON.parse(line)
    if (method === undefined) {
      const call = this.#calls.get(id)
      return error ? call?.reject(new Error(error.message)) : call?.resolve(result)
    }
    try {
      const value = await this.methods[method](params)
      if (id !== undefined) this.#send({ id, result: value }, child)
    } catch (failure) {
      if (id === undefined) throw failure
      this.#send({ id, error: { code: -32000, message: `${failure?.code ?? failure?.name}` } }, child)
    }
  }

  #send(message, child = this.#process) {
    if (child?.stdin?.writable) child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  }

  /** Dropped when the child is down or behind. It sees the gap in `seq`, and reads the log. */
  notify(method, params) {
    if (this.#process?.stdin?.writableLength < MAX_BACKLOG_BYTES) this.#send({ method, params })
  }

  async call(params, signal) {
    const id = ++this.#lastId
    // The host's timeout is cooperative, so answer at once and let Python stop in its own time.
    const cancel = () => {
      this.#send({ method: 'cancel', params: { id } })
      this.#calls.get(id).reject(new Error('The call to Memo was cancelled.'))
    }
    try {
      return await new Promise((resolve, reject) => {
        this.#calls.set(id, { resolve, reject })
        if (this.#closed) return reject(new Error('Memo has been unloaded.'))
        if (signal?.aborted) return cancel()
        signal?.addEventListener('abort', cancel)
        this.start()
        this.#send({ id, method: 'call', params })
      })
    } finally {
      signal?.removeEventListener('abort', cancel)
      this.#calls.delete(id)
    }
  }

  close() {
    this.#closed = true
    clearTimeout(this.#timer)
    const child = this.#process
    child?.stdin?.end()
    setTimeout(() => child?.kill('SIGKILL'), 2500).unref()
  }
}

function callerOf(ctx, session) {
  let cwd = session?.header?.cwd
  try {
    cwd = ctx.get('workingDirectory')?.get(session) ?? cwd
  } catch {} // then the folder in which the session began will do
  return { session: session?.header?.id, cwd: cwd ?? process.cwd() }
}

/** Returns a function that makes the host's tools those in a list. */
function toolbox(ctx, child) {
  let offered
  let disposers = []
  const register = (tool) => {
    try {
      return ctx.tools.register({
        ...tool,
        timeoutMs: CALL_MS,
        output: {
          schema: { type: 'object', additionalProperties: true },
          render: (_, value) => [{ type: 'text', text: JSON.stringify(value) }],
        },
        async execute(args, exec) {
          const params = { name: tool.name, arguments: args ?? {}, ...callerOf(ctx, exec.agent?.session) }
          // The round trip turns -0, which the host refuses, into 0.
          return JSON.parse(JSON.stringify(await child.call(params, exec.signal)))
        },
      })
    } catch (error) {
      warn(
        `cannot offer ${tool.name}: ${error.message}. ` +
          'If dsh-memo is installed, run `dsh plugin --profile PROFILE remove dsh-memo`.',
      )
    }
  }
  return (tools) => {
    if (JSON.stringify(tools) === offered) return false
    for (const dispose of disposers) dispose?.()
    disposers = tools.map(register)
    offered = JSON.stringify(tools)
    return true
  }
}

function save(file, tools) {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(`${file}.${process.pid}`, `${JSON.stringify(tools, null, 2)}\n`)
    fs.renameSync(`${file}.${process.pid}`, file)
  } catch (error) {
    warn(`cannot write ${file} (${error.code}), so each start will wait for Python`)
  }
}

/** What a shell tool told the model, if its command failed. */
function failureIn(result) {
  const text = (result?.content ?? []).map((block) => block.text ?? '').join('\n')
  return FAILED.test(text.slice(text.lastIndexOf('\n') + 1)) ? text : undefined
}

/** Asks the person. The host's own `ask` decision would deny the edit when nobody is there to answer. */
async function approved(approval, exec, decision, reason) {
  if (decision?.kind === 'ask') return { ...decision, reason: [decision.reason, reason].filter(Boolean).join('\n') }
  if (decision?.kind !== 'allow') return decision
  const { agent, name: toolName, callId, signal } = exec
  const outcome = await approval.request({ agent, toolName, callId, reason, signal }).catch(() => 'unavailable')
  const refused = outcome === 'rejected' || outcome === 'cancelled'
  return refused ? { kind: 'deny', reason: `The person did not allow it. ${reason}` } : decision
}

/** Recall without being asked, by the command that other hosts' hooks run. It never fails a turn. */
function recall(ctx, python, env) {
  const run = (moment, session, fields) =>
    new Promise((resolve) => {
      const args = ['-P', '-m', 'memo_plugin.hosts.hook', moment, env.MEMO_HOME, 'dsh']
      const options = { env, cwd: path.parse(os.homedir()).root, timeout: HOOK_MS, windowsHide: true }
      const { session: session_id, cwd } = callerOf(ctx, session)
      const { stdin } = execFile(python, args, options, (_, stdout) => resolve(stdout))
      stdin.on('error', () => {}).end(JSON.stringify({ session_id, cwd, ...fields }))
    })
      .then((stdout) => JSON.parse(stdout).hookSpecificOutput ?? {})
      .catch(() => ({}))
  const messages = ({ additionalContext: text } = {}) =>
    text ? [{ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: 'memo' } }] : []

  const briefed = new WeakSet()
  const compacted = new WeakSet()
  ctx.on('session/event', (session, event) => {
    if (event.type !== 'compaction/summary') return
    briefed.delete(session)
    compacted.add(session)
  })
  ctx.on('agent/pre-step', async ({ agent: { session }, step }, next) => {
    const decision = await next()
    const idle = !decision?.messages || (step === 1 && decision.messages.length === 0)
    if (idle || briefed.has(session) || session.header.origin === 'subagent') return decision
    briefed.add(session)
    const source = compacted.delete(session) ? 'compact' : 'startup'
    const told = messages(await run('start', session, { hook_event_name: 'SessionStart', source }))
    return { ...decision, messages: [...decision.messages, ...told] }
  })
  const about = (moment, hook_event_name, exec, fields) =>
    run(moment, exec.agent.session, { hook_event_name, tool_name: exec.name, tool_input: exec.arguments, ...fields })
  // Worked out while the file is still as it was, and shown with the edit's result.
  const pending = new WeakMap()
  ctx.on('tools/pre-execute', async (exec, next) => {
    if (!EDITS.has(exec.name) || !exec.agent) return next()
    const approval = ctx.get('approval')
    // Under the other policy, the host rejects every request without showing it.
    const can_ask = approval?.effectivePolicy?.(exec.agent.session) === 'ask'
    const said = await about('edit', 'PreToolUse', exec, { can_ask })
    pending.set(exec, said)
    const decision = await next()
    return said.permissionDecision === 'ask' ? approved(approval, exec, decision, said.permissionDecisionReason) : decision
  })
  ctx.on('tools/post-execute', async (exec, result, next) => {
    const decision = await next()
    const error = SHELLS.has(exec.name) && exec.agent && failureIn(result)
    const told = messages(error ? await about('failed', 'PostToolUseFailure', exec, { error }) : pending.get(exec))
    return told.length ? { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), ...told] } : decision
  })
}

export async function apply(ctx, config) {
  const dshHome = expand(process.env.DSH_HOME?.trim() || '~/.dsh')
  const saved = path.join(dshHome, name, 'tools.json')
  const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => PASSED.test(key)))
  env.DSH_HOME = dshHome
  const home = config?.home ?? env.MEMO_HOME
  if (home) env.MEMO_HOME = expand(home)

  let wanted // the types of event whose data the child reads
  let started
  const start = new Promise((resolve) => (started = resolve))
  const slim = ({ type, seq, time, data }) => ({ type, seq, time, data: wanted?.has(type) ? data : undefined })
  const hello = ({ tools, events }) => {
    wanted = new Set(events)
    if (offer(tools)) save(saved, tools)
    started()
    return { observes: typeof ctx.sessionQuery.observeSession === 'function' }
  }
  const onExit = () => {
    wanted = undefined
    started()
  }
  const python = config?.python ?? findPython()
  const child = new Child({ python, env, methods: { ...reads(ctx, slim), hello }, onExit })
  const offer = toolbox(ctx, child)

  ctx.effect(() => () => child.close())
  if (config?.hooks === 'on' && env.MEMO_HOME) recall(ctx, python, env)
  ctx.on('session/event', (session, event) => {
    if (wanted) child.notify('event', { header: session.header, event: slim(event) })
  })
  // The first turn waits for this function. With the tools on file, it need not wait for Python.
  try {
    offer(JSON.parse(fs.readFileSync(saved, 'utf8')))
    child.startIn(START_DELAY_MS)
  } catch {
    child.start()
    setTimeout(started, FIRST_START_MS).unref()
    await start
  }
}
