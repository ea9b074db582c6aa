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

onSubmit(byId("extension"), async (form) => {
  await call("POST", `${byId("person").dataset.route}/extension`, { deadline: form.deadline.value.trim() || null });
  byId("person").close();
});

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
  byId("extension").reset();
  showProblem(byId("extension"), null);
  byId("person").showModal();
});
