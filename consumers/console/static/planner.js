const markdown = document.getElementById("markdown");
const copied = document.getElementById("copied");

document.getElementById("print").addEventListener("click", () => window.print());

document.getElementById("copy").addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(markdown.value);
    copied.textContent = "Copied.";
  } catch {
    // Browsers keep the clipboard from a page that came over plain HTTP.
    markdown.hidden = false;
    markdown.select();
    copied.textContent = "Copy the selected text.";
  }
});
