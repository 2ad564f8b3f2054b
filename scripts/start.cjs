// `npm start`, in one process, so that a signal to npm reaches the collector.
require("./setup.cjs");
process.argv.splice(2, 0, "serve");
require("../bin/toolglass.cjs");
