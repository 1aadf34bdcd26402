// This makes the page's entry in the history a plain visit, so that Back and Reload do not ask to post the form again.
history.replaceState(null, "", location.href);

const brief = document.getElementById("brief");
if (brief) {
  withdrawWhenStale(document.getElementById("answers"));
  document.getElementById("print").addEventListener("click", () => window.print());
  document.getElementById("copy").addEventListener("click", copyBrief);
}

// A brief for other answers must not be read, copied or printed as if it were for these.
function withdrawWhenStale(form) {
  const changed = (field) => field.options ? !field.selectedOptions[0].defaultSelected : field.value !== field.defaultValue;
  const check = () => {
    brief.hidden = [...form.querySelectorAll("label > input, label > select")].some(changed);
    document.getElementById("stale").hidden = !brief.hidden;
  };
  form.addEventListener("input", check);
  window.addEventListener("pageshow", check);
}

async function copyBrief() {
  const markdown = document.getElementById("markdown");
  const copied = document.getElementById("copied");
  try {
    await navigator.clipboard.writeText(markdown.value);
    copied.textContent = "Copied.";
  } catch {
    // Browsers keep the clipboard from a page that came over plain HTTP.
    markdown.hidden = false;
    markdown.select();
    copied.textContent = "Copy the selected text.";
  }
}
