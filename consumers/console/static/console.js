// Shows each time in the reader's own zone. Without this script, times stay in UTC.
"use strict";
(() => {
  const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
  const zones = new Intl.DateTimeFormat(undefined, { timeZoneName: "short" });
  const times = document.querySelectorAll("time[data-shown]");
  const toggle = document.getElementById("exact-times");

  // The server has rounded `data-shown`, and left out its seconds where they do not matter.
  function local(shown) {
    const time = new Date(shown);
    const clock = [time.getHours(), time.getMinutes(), time.getSeconds()].slice(0, shown.split(":").length);
    const zone = zones.formatToParts(time).find((part) => part.type === "timeZoneName").value;
    const day = `${time.getDate()} ${MONTHS[time.getMonth()]} ${time.getFullYear()}`;
    return `${day}, ${clock.map((part) => String(part).padStart(2, "0")).join(":")} ${zone}`;
  }

  function show(exact) {
    for (const time of times) time.textContent = exact ? time.dateTime : local(time.dataset.shown);
  }

  show(false);
  toggle.closest("footer").hidden = !times.length;
  toggle.addEventListener("change", () => show(toggle.checked));
})();
