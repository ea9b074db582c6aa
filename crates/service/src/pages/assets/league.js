// The league's forms: an entrant's upload, and the teacher's changes for one person.

function onSubmit(form, send) {
  form?.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await send(form);
      showProblem(form, null);
      form.reset();
    } catch (problem) {
      showProblem(form, problem);
    }
    refresh();
  });
}

onSubmit(byId("hand-in"), (form) => {
  const [file] = form.file.files;
  return call("POST", `${form.dataset.route}?name=${encodeURIComponent(file.name)}`, file);
});

async function changePerson(action, body) {
  await call("POST", `${byId("person").dataset.route}/${action}`, body);
  byId("person").close();
}

onSubmit(byId("extension"), (form) => {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return changePerson("extension", { deadline: form.deadline.value.trim() || null, zone });
});
onSubmit(byId("adjustment-form"), (form) => changePerson("adjustment", Object.fromEntries(new FormData(form))));
onSubmit(byId("remark-form"), () => changePerson("remark"));

byId("new-link")?.addEventListener("click", async () => {
  const answer = await call("POST", `${byId("person").dataset.route}/link`).catch((problem) => problem);
  Object.assign(byId("link"), { hidden: false, textContent: answer.link ?? sentence(answer.detail) });
});

addEventListener("click", ({ target }) => {
  const { person, route } = target.closest("[data-person]")?.dataset ?? {};
  if (!route) return;
  byId("person-name").textContent = person;
  byId("person").dataset.route = route;
  byId("link").hidden = true;
  for (const form of byId("person").querySelectorAll("form")) {
    form.reset();
    showProblem(form, null);
  }
  byId("person").showModal();
});
