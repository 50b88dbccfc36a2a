// Sends each form to the server and shows the answer. Only the server's typeset results are ever treated as HTML.

const PREVIEW_DELAY_MS = 350;
const LONGEST_LINKED_DATA = 4000;

const tabs = [...document.querySelectorAll("[role=tab]")];
const jobs = Object.fromEntries([...document.querySelectorAll(".job")].map((panel) => [panel.id, setUp(panel)]));

async function post(verb, fields) {
  const size = [...fields.values()].reduce((sum, value) => sum + new Blob([value]).size, 0);
  if (size > Number(document.body.dataset.largest)) throw new Error(document.body.dataset.tooLarge);
  const response = await fetch(`api/${verb}`, { method: "POST", body: fields }).catch(() => {
    throw new Error("The request did not reach the server. Is symstat serve still running, and is the file unchanged?");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: `The server refused: ${response.statusText}.` }));
  throw new Error(refusal.error);
}

function withField(fields, name, value) {
  const copy = new FormData();
  for (const entry of fields) copy.append(...entry);
  copy.set(name, value);
  return copy;
}

// Shows the model as it was read. One request at a time, so that typing cannot occupy every worker.
function setUpPreview(form) {
  const box = form.querySelector(".reading");
  let timer;
  let busy = false;

  async function preview() {
    const text = form.elements.model.value;
    if (!text.trim()) box.hidden = true;
    if (busy || !text.trim()) return;
    busy = true;
    const view = document.createElement("div");
    try {
      const response = await post("model", withField([], "model", text));
      view.innerHTML = (await response.json()).html;
    } catch (error) {
      view.className = "unread";
      view.textContent = error.message;
    }
    busy = false;
    if (text !== form.elements.model.value) return preview();
    box.replaceChildren(view);
    box.hidden = false;
  }

  form.elements.model.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(preview, PREVIEW_DELAY_MS);
  });
  form.querySelector(".family").addEventListener("change", ({ target }) => {
    if (target.value) form.elements.model.value = target.value;
    preview();
  });
  return preview;
}

function setUp(panel) {
  const find = (selector) => panel.querySelector(selector);
  const form = find("form");
  const outcome = find(".outcome");
  const preview = setUpPreview(form);
  let latest = 0;
  let shownFields;

  async function run(fields = new FormData(form)) {
    const request = ++latest;
    outcome.setAttribute("aria-busy", "true");
    find(".status").textContent = "Working…";
    history.replaceState(null, "", link());
    const answer = await post(panel.id, fields)
      .then((response) => response.json())
      .catch((error) => ({ error: error.message }));
    if (request !== latest) return;
    shownFields = fields;
    find(".result").innerHTML = answer.html ?? "";
    find(".error").textContent = answer.error ?? "";
    find(".invitation").hidden = true;
    find(".tools").hidden = Boolean(answer.error);
    find(".reveal")?.toggleAttribute("hidden", !answer.withheld);
    find(".status").textContent = answer.error ? "" : "Done.";
    outcome.removeAttribute("aria-busy");
    if (outcome.offsetTop > form.offsetTop) outcome.scrollIntoView();
  }

  async function download(ending) {
    find(".error").textContent = "";
    try {
      const response = await post(panel.id, withField(shownFields, "download", ending));
      const href = URL.createObjectURL(await response.blob());
      Object.assign(document.createElement("a"), { href, download: `symstat-${panel.id}.${ending}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      find(".error").textContent = error.message;
    }
  }

  // Everything goes after the #, which browsers keep out of requests and so out of servers' logs.
  function link() {
    const isLinked = ([name, value]) => {
      const field = form.elements[name];
      const isDefault = field.options ? field.selectedIndex === 0 : !value;
      return name !== "file" && !isDefault && !(name === "data" && value.length > LONGEST_LINKED_DATA);
    };
    return `#${panel.id}?${new URLSearchParams([...new FormData(form)].filter(isLinked))}`;
  }

  function load(entries) {
    form.reset();
    for (const [name, value] of entries) {
      const field = form.elements.namedItem(name);
      if (!field || field.type === "file") continue;
      if (field.type === "checkbox") field.checked = true;
      else field.value = value;
      field.closest("details")?.setAttribute("open", "");
    }
    preview();
    if (form.checkValidity()) run();
  }

  async function copyLink() {
    history.replaceState(null, "", link());
    const hasData = form.elements.file?.value || form.elements.data?.value.length > LONGEST_LINKED_DATA;
    try {
      await navigator.clipboard.writeText(location.href);
      find(".status").textContent = hasData ? "Link copied, without the data." : "Link copied.";
    } catch {
      find(".status").textContent = "Copy the link from the address bar.";
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    preview();
    run();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  // Pasted data and a file replace each other, so that it is never in doubt which is used.
  form.elements.file?.addEventListener("change", () => (form.elements.data.value = ""));
  form.elements.data?.addEventListener("input", () => (form.elements.file.value = ""));
  panel.addEventListener("click", ({ target }) => {
    if (target.dataset.example) load(Object.entries(JSON.parse(target.dataset.example)));
    else if (target.dataset.download) download(target.dataset.download);
    else if (target.matches(".link")) copyLink();
    else if (target.matches(".reveal")) run(withField(shownFields, "answers", "yes")).then(() => outcome.focus());
  });
  return { load };
}

function select(tab) {
  for (const other of tabs) {
    other.setAttribute("aria-selected", other === tab);
    other.tabIndex = other === tab ? 0 : -1;
    document.getElementById(other.getAttribute("aria-controls")).hidden = other !== tab;
  }
}

function followLink() {
  const [, name, query] = location.hash.match(/^#(\w+)\??(.*)$/) ?? [];
  const known = Object.hasOwn(jobs, name);
  select(known ? document.getElementById(`${name}-tab`) : tabs[0]);
  if (known && query) jobs[name].load(new URLSearchParams(query));
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => select(tab));
  tab.addEventListener("keydown", ({ key }) => {
    const next = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[key];
    if (next === undefined) return;
    select(tabs.at(next));
    tabs.at(next).focus();
  });
});
addEventListener("hashchange", followLink);
followLink();
