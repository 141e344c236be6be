// Keeps the admin's status page current while a job runs.

while (document.querySelector("#progress[data-working]")) {
  await new Promise((resume) => setTimeout(resume, 2000));
  const html = await fetch(location.href).then((response) => response.text()).catch(() => "");
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("#progress");
  if (fresh) document.querySelector("#progress").replaceWith(fresh);
}
