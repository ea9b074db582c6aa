// Calls to the API, errors beside their fields, and keeping a page current.

const API = "/api/v1";
const REFRESH_MILLIS = 1000;
const pause = (millis) => new Promise((done) => setTimeout(done, millis));
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function showTrouble(text) {
  byId("trouble").hidden = !text;
  byId("trouble").textContent = text;
}

// Rejects with a problem, as the API words them.
async function call(method, url, body, headers) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(url, { method, headers, body: isJson ? JSON.stringify(body) : body }).catch(() => null);
  if (response?.status === 401) location.reload();
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  throw answer ?? { detail: "the service does not answer" };
}

const shellCommand = (words) => words.map((word) => (/^[\w.,:\/=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
const upload = (file) => call("POST", `${API}/uploads?name=${encodeURIComponent(file.name)}`, file);

// Without a problem, it only takes the last one away. `key` names the field that is at fault.
function showProblem(form, problem, key = problem?.key) {
  for (const place of form.querySelectorAll(".error")) place.textContent = "";
  for (const control of form.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
  if (!problem) return;
  const field = [...form.querySelectorAll(".field")].find((field) => field.dataset.key === key && !field.closest("[hidden]"));
  field?.querySelector("input, select").setAttribute("aria-invalid", "true");
  field?.closest("details")?.setAttribute("open", "");
  (field?.querySelector(".error") ?? form.querySelector(".form-error") ?? byId("form-error")).textContent = sentence(problem.detail);
  return field;
}

// Changes only what differs, so that the focus, a selection and what is unfolded stay as they are.
function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.isEqualNode(fresh)) return;
  if (!old.attributes) return void (old.data = fresh.data);
  for (const { name } of [...old.attributes]) if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const children = [...fresh.childNodes];
  const ids = new Set(children.map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !ids.has(child.id)) child.remove();
  children.forEach((child, index) => {
    const there = old.childNodes[index];
    if (there && (there.id ?? "") === (child.id ?? "")) patch(there, child);
    else old.insertBefore(child, there ?? null);
  });
  while (old.childNodes.length > children.length) old.lastChild.remove();
}

// The server writes times in its own zone, which is seldom the reader's.
function showInOwnZone(time) {
  const parts = { weekday: "short", day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" };
  time.textContent = new Date(time.dateTime).toLocaleString("en-GB", parts);
}

let refreshes = 0;
let isAway = false;

async function refresh() {
  const turn = ++refreshes;
  const url = new URL(location);
  url.searchParams.set("live", "true");
  const response = await fetch(url).catch(() => null);
  if ([401, 403, 404].includes(response?.status)) location.reload();
  const text = response?.ok && (await response.text().catch(() => null));
  if (turn !== refreshes) return;
  if (isAway || !text) showTrouble(text ? "" : "The service does not answer. Its runs are safe, and this page goes on when it is back.");
  isAway = !text;
  if (!text) return;
  const parts = Object.assign(element("template"), { innerHTML: text }).content;
  parts.querySelectorAll("figure").forEach(offerToSave);
  parts.querySelectorAll("time.local").forEach(showInOwnZone);
  for (const part of [...parts.children]) patch(byId(part.id), part);
  dispatchEvent(new Event("refreshed"));
}

async function stayCurrent() {
  for (;;) {
    await pause(REFRESH_MILLIS);
    if (!document.hidden) await refresh();
  }
}

addEventListener("click", async ({ target }) => {
  const { post, delete: deleted, confirm: question } = target.closest("[data-post], [data-delete]")?.dataset ?? {};
  if (!(post ?? deleted) || (question && !confirm(question))) return;
  try {
    await call(post ? "POST" : "DELETE", post ?? deleted);
    if (deleted) return location.assign("/");
    showTrouble("");
  } catch (problem) {
    showTrouble(sentence(problem.detail));
  }
  refresh();
});

document.querySelectorAll("time.local").forEach(showInOwnZone);
if (document.querySelector("[data-live]")) stayCurrent();
