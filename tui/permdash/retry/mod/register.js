// Puts an approval from permdash in this session's prompt box. It never submits, allows or calls a tool.
// permdash fills in these two when it installs the mod.
const MAILBOX = '{mailbox}'
const VERSION = '{version}'

// The wake line holds no approval, because without this mod it would reach the model.
const WAKE = /^permdash ping ([0-9a-f]{16})\. Nothing to do\.$/
const APPROVAL = /^I approve the blocked [^\x00-\x1f\x7f-\x9f@$`]+$/
const ATTENTION = 'This is the session that you are looking for'
let isInteractive, viewedAgent, watch

// Named after the process's inbox, which outlasts /clear.
async function ownFile($, suffix) {
  const inbox = (await $.env.get('CLAUDE_CODE_MESSAGING_SOCKET')) ?? 'none'
  return `${MAILBOX}/${inbox.split('/').pop()}.${suffix}`
}

// permdash wakes only a session with this marker. Once the mod is removed, nothing is written.
async function mark($, version) {
  if (await $.fs.exists(MAILBOX)) await $.fs.write(await ownFile($, 'ready'), version)
}

// Runs only while an approval waits in the box, so an idle session does nothing.
async function watchBox($, text) {
  const file = await ownFile($, 'box')
  await $.fs.write(file, 'held')
  watch?.cancel()
  const timer = (watch = $.clock.every(250, async () => {
    if (viewedAgent || (await $.prompt.read()).text.includes(text.slice(0, 60))) return
    timer.cancel()
    if (timer === watch) await $.fs.write(file, '')
  }))
}

// The box must be empty, or hold just `after`: permdash's own approval, not yet sent.
async function fill($, { session, text, after }) {
  if (session !== (await $.session.id())) return 'other-session'
  if (viewedAgent) return 'subagent'
  const draft = (await $.prompt.read()).text
  if (draft && draft !== after.normalize()) return 'draft'
  const whole = draft ? `${draft} ${text}` : text
  if (!APPROVAL.test(text) || !APPROVAL.test(whole)) return 'not-an-approval'
  const { isFilled, refusal } = await $.prompt.fill({ text: whole })
  if (!isFilled) return refusal ?? 'refused'
  await watchBox($, whole)
  return draft ? 'added' : 'filled'
}

async function callAttention($) {
  $.ui.toast(ATTENTION)
  try {
    await $.ui.notify(ATTENTION)
  } catch {} // The first releases with mods have only the toast.
  return 'shown'
}

async function answer($, path) {
  await mark($, VERSION)
  const request = JSON.parse(await $.fs.read(`${path}.request`))
  const result = request.text ? fill($, request) : callAttention($)
  await $.fs.write(`${path}.answer`, `${await result.catch(() => 'refused')}\n`)
}

export function register(on) {
  on('session.start', async ($, e, next) => {
    isInteractive = e.isInteractive
    if (isInteractive) await mark($, VERSION)
    return next(e)
  })
  on('turn.start', async ($, e, next) => {
    if (isInteractive) await mark($, VERSION)
    return next(e)
  })
  on('session.end', async ($, e, next) => {
    if (isInteractive && e.reason === 'unload') await mark($, '')
    return next(e)
  })
  on('ui.render', { component: 'AbovePrompt' }, ($, e, next) => {
    viewedAgent = e.props.view?.agentId
    return next(e)
  })
  on('session.receive', async ($, e, next) => {
    const nonce = WAKE.exec(e.text)?.[1]
    if (!nonce) return next(e)
    // Whatever fails, the line must not go on to the model.
    await answer($, `${MAILBOX}/${nonce}`).catch(() => {})
    return { consumed: 'permdash' }
  })
}
