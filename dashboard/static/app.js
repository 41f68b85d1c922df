// Every page works without this file. It adds local times, single keys, live progress and the topic preview.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; samesite=lax`;

function showLocalTimes() {
  const now = new Date();
  for (const time of document.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    const clock = { hour: "numeric", minute: "2-digit" };
    const day = { day: "numeric", month: "short" };
    const isToday = moment.toDateString() === now.toDateString();
    const isRecent = Math.abs(now - moment) < 300 * 86400e3;
    time.textContent = moment.toLocaleString([], isToday ? clock : isRecent ? { ...day, ...clock } : { ...day, year: "numeric" });
    time.title = moment.toLocaleString([], { dateStyle: "full", timeStyle: "long" });
  }
}

async function replace(selector, reply) {
  const page = new DOMParser().parseFromString(await (await reply).text(), "text/html");
  const fresh = page.querySelector(selector);
  if (fresh) document.querySelector(selector).replaceChildren(...fresh.childNodes);
  showLocalTimes();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("input, textarea, select")) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
});

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

let typing;
document.querySelector("form.previewed")?.addEventListener("input", ({ currentTarget: form }) => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    const body = new FormData(form);
    body.set("preview", "");
    replace("#preview", fetch(form.action, { method: "POST", body }));
  }, 250);
});

// Replacing the content would take the focus from someone who is moving through it by keyboard.
setInterval(() => {
  const isWanted = document.querySelector("[data-refresh]") && !document.hidden;
  if (isWanted && !document.querySelector("main :focus-visible")) replace("main", fetch(location.href)).catch(() => {});
}, 2000);

document.querySelector("nav.sports [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
showLocalTimes();
