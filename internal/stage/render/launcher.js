// Stands where playwright-go looks for its driver, and runs the real one inside
// a scratch directory. playwright-go tells neither the process ids nor lets us
// set the environment, so both are done here. Go defines `driver` above this text.
"use strict";
const children = require("child_process");
const fs = require("fs");
const path = require("path");
const vm = require("vm");
const Module = require("module");

// keepCompiled has V8 keep the code of the driver's two large files beside them, which takes a quarter of a second off each start.
// V8 rejects the code of another version or source. A failure to read or write it costs only time.
function keepCompiled() {
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (source, filename) {
    if (!filename.endsWith("Bundle.js")) return compile.apply(this, arguments);
    const kept = `${filename}.v8`;
    const cachedData = fs.existsSync(kept) ? fs.readFileSync(kept) : undefined;
    const script = new vm.Script(Module.wrap(source), { filename, cachedData });
    script.runInThisContext()(this.exports, Module.createRequire(filename), this, filename, path.dirname(filename));
    if (cachedData && !script.cachedDataRejected) return;
    try {
      fs.writeFileSync(`${kept}.${process.pid}`, script.createCachedData(), { flush: true });
      fs.renameSync(`${kept}.${process.pid}`, kept);
    } catch {
      // The driver may be another user's.
    }
  };
}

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
  keepCompiled();
  require(driver.cli);
}
