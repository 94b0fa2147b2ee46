"""Real Neovim, set up as docs/editor.md says."""
import json
import re
import subprocess

from editing import FAULT, SOURCE, Project
from paths import ROOT, SANITIZED, SERVICES

SCRIPT = """
local function await(what, ready)
  assert(vim.wait(60000, ready, 50), 'waited in vain for ' .. what)
end
local function lens(start)
  for _, item in ipairs(vim.lsp.codelens.get({ bufnr = 0 })) do
    if vim.startswith(item.lens.command.title, start) then return item.lens.command.title end
  end
end
local seen = {}
vim.cmd.edit('src/ledger.c')
await('a diagnostic', function() return #vim.diagnostic.get(0) == 1 end)
local found = vim.diagnostic.get(0)[1]
seen.message = found.message
seen.marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]

vim.api.nvim_buf_set_lines(0, 0, 0, false, { 'int one;', 'int two;' })
vim.cmd.write()
await('the moved diagnostic', function() return vim.diagnostic.get(0)[1].lnum == found.lnum + 2 end)
await('the risk', function() return lens('Risk') end)
seen.lens = lens('Risk')

local source = vim.api.nvim_get_current_buf()
vim.system({ 'portent', 'watch', '--job', 'build', '--', 'true' }):wait()
await('the diagnostic to go', function() return #vim.diagnostic.get(source) == 0 and not lens('CI') end)

vim.api.nvim_win_set_cursor(0, { 1, 0 })
vim.cmd.normal('grx')
await('the reasons', function() return vim.api.nvim_get_current_buf() ~= source end)
seen.reasons = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), '\\n') .. '\\n'
io.stdout:write(vim.json.encode(seen))
"""


def test_neovim_shows_the_cause_and_the_risk(portent):
    project = Project(portent)
    project.run_job()
    setup, script = portent.folder / "init.lua", portent.folder / "script.lua"
    setup.write_text(re.search(r"```lua\n(.*?)```", (ROOT / "docs/editor.md").read_text(), re.S)[1])
    script.write_text(SCRIPT)
    env = {**portent.env, "PATH": f"{SANITIZED.parent}:{portent.env['PATH']}"}
    done = subprocess.run([SERVICES / "nvim", "--headless", "-n", "-i", "NONE", "-u", setup, "-l", script], env=env,
                          cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen["message"] == f"build failed: {FAULT}"
    assert seen["marked"] == SOURCE.splitlines()[6].strip()
    assert seen["reasons"] == portent.run("risk", "--working", cwd=project.root).stdout
    assert seen["lens"].split(": ")[1] == seen["reasons"].splitlines()[0].split(": ")[1]
