// Has Back return to the list that a decision was made on, and not to one that more cases have joined.
"use strict";
for (const form of document.querySelectorAll("#decide form.recording")) {
  form.addEventListener("submit", () => {
    const here = new URL(location.href);
    here.searchParams.set("seen", new URL(form.action).searchParams.get("seen"));
    history.replaceState(null, "", here);
  });
}
