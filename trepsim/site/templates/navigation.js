// Written by trepsim. It gives the pages beside it their menu, and shows their links to pages that exist.
{
  const site = {{ site | tojson }}, pages = new Set(site.pages);
  document.getElementById("site").innerHTML = site.menu;
  for (const link of document.querySelectorAll(".cell-link a")) {
    if (!pages.has(decodeURIComponent(link.getAttribute("href").split("#")[0]))) continue;
    link.hidden = false;
    if (link.nextElementSibling.matches("details")) link.nextElementSibling.remove();
  }
}
