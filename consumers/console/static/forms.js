// Lets times be typed in the reader's own zone. Without this script, they are typed in UTC.
"use strict";
for (const input of document.querySelectorAll("form.recording input[type=datetime-local]")) {
  const offset = input.form.elements[`${input.name}:offset`];
  // The offset is that of the date which was typed, since the clocks may change before then.
  const offsetNow = () => {
    const minutes = -new Date(input.value).getTimezoneOffset();
    const parts = [Math.floor(Math.abs(minutes) / 60), Math.abs(minutes) % 60];
    return (minutes < 0 ? "-" : "+") + parts.map((part) => String(part).padStart(2, "0")).join(":");
  };
  if (input.defaultValue && offset.value !== offsetNow()) continue; // It was typed in the zone that its label names.
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  input.labels[0].querySelector("[data-zone]").textContent = `your time zone, ${zone.replaceAll("_", " ")}`;
  input.form.addEventListener("submit", () => {
    offset.value = input.value ? offsetNow() : "";
  });
}
