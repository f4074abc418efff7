/** The open tab is named in the address, so it outlasts a reload. */
export function startTabs(list) {
  const tabs = [...list.querySelectorAll("[role=tab]")];
  const panelOf = (tab) => document.getElementById(tab.getAttribute("aria-controls"));

  function show(name) {
    const chosen = tabs.find((tab) => panelOf(tab).id === name) ?? tabs[0];
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
      panelOf(tab).hidden = tab !== chosen;
    }
  }

  function choose(tab) {
    history.replaceState(null, "", `?tab=${panelOf(tab).id}`);
    show(panelOf(tab).id);
    tab.focus();
  }

  for (const [index, tab] of tabs.entries()) {
    tab.addEventListener("click", () => choose(tab));
    tab.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) choose(tabs.at((index + step) % tabs.length));
    });
  }
  show(new URLSearchParams(location.search).get("tab"));
}
