// Stands where playwright-go looks for its driver, and runs the real one inside
// a scratch directory. playwright-go tells neither the process ids nor lets us
// set the environment, so both are done here. Go defines `driver` above this text.
"use strict";
const children = require("child_process");
const fs = require("fs");
const path = require("path");

if (process.argv[2] === "--version") {
  console.log(driver.version); // loading the driver to ask would take half a second
} else {
  const scratch = path.dirname(__dirname);
  const register = (pid) => fs.appendFileSync(path.join(scratch, "pids"), `${pid}\n`);
  register(process.pid);

  const spawn = children.spawn;
  children.spawn = (...args) => {
    const child = spawn(...args);
    if (child.pid) register(-child.pid); // Chromium leads a process group
    return child;
  };
  // The profile, shared memory and crash reports.
  process.env.TMPDIR = process.env.XDG_CONFIG_HOME = scratch;
  require(driver.cli);
}
