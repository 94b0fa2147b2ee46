// Runs the test files in the file that $PORTENT_TEST_LIST names, in its order.
// Save as portent-order.cjs, and run: jest --testSequencer ./portent-order.cjs
// If the list is empty or names a file that is gone, every file runs, the listed ones first.
'use strict';

const fs = require('fs');
const path = require('path');

/** @typedef {{path: string}} Test */

class PortentSequencer {
  /** @param {Test[]} tests */
  sort(tests) {
    const list = process.env.PORTENT_TEST_LIST;
    if (!list) return tests;
    const files = fs.readFileSync(list, 'utf8').split(/\r?\n/).filter(Boolean);
    const ranks = new Map(files.map((file, rank) => [path.resolve(file), rank]));
    const listed = tests.filter((test) => ranks.has(test.path));
    listed.sort((a, b) => Number(ranks.get(a.path)) - Number(ranks.get(b.path)));
    const found = new Set(listed.map((test) => test.path)).size;
    if (found > 0 && found === ranks.size) return listed;
    console.error(`portent: ${found} of ${ranks.size} listed test files exist, so all tests run`);
    return [...listed, ...tests.filter((test) => !ranks.has(test.path))];
  }

  /** @param {Test[]} tests */
  allFailedTests(tests) {
    return tests;
  }

  cacheResults() {}
}

module.exports = PortentSequencer;
