// Written by trepsim. It gives the pages beside it their menu, and shows those of their links that will work.
{
  const site = {{ site | tojson }};
  const pages = new Map(Object.entries(site.pages)); // each with the settings that it takes, if it is a sandbox

  const takes = (control, text) => {
    const value = JSON.parse(text);
    if (control?.range) return Number.isInteger(value) && control.range[0] <= value && value <= control.range[1];
    return control?.options?.some(option => JSON.stringify(option) === JSON.stringify(value));
  };
  const works = link => {
    const [file, address] = link.getAttribute("href").split("#");
    const controls = pages.get(decodeURIComponent(file));
    const settings = [...new URLSearchParams(address)];
    return controls && settings.every(([key, text]) => takes(controls[key], text));
  };
  for (const link of [...document.querySelectorAll(".cell-link a")].filter(works)) {
    link.hidden = false;
    if (link.nextElementSibling?.matches("details")) link.nextElementSibling.remove();
  }
  for (const link of [...document.querySelectorAll(".see-also a")].filter(works)) link.parentElement.hidden = false;

  document.getElementById("site").innerHTML = site.menu;
  const menu = document.querySelector("#site details");
  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || !menu?.open) return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  addEventListener("click", ({ target }) => {
    if (menu && !menu.contains(target)) menu.open = false;
  });
}
