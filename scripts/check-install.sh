#!/usr/bin/env bash
# Installs the committed gpuperf outside the checkout, from a packed tarball and from a git URL, and uses it.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

tarball=$(cd "$root" && npm pack --silent --pack-destination "$work" | tail -n 1)

for source in "$work/$tarball" "git+file://$root"; do
  echo "Installing $source"
  cd "$(mktemp -d "$work/user.XXXX")"
  npm init --yes > /dev/null
  npm install --silent --no-audit --no-fund "$source"
  gpuperf=node_modules/.bin/gpuperf
  examples=node_modules/gpuperf/examples

  $gpuperf waves --gpu a100 --grid 109 --blocks-per-sm 1 | grep -q '2 waves at 50.5%'
  $gpuperf gpus h100 4090 | grep -q 'RTX 4090'
  $gpuperf analyze $examples/transpose.yaml | grep -q 'bank-conflict'
  printf 'ptxas info : Compiling entry function %s for %s\nptxas info : Used 8 registers\n' "'_Z1kPf'" "'sm_90'" |
    $gpuperf import - | grep -qF 'k(float*)'

  # A closed pipe is quiet, and the exit status tells a failed check from bad input.
  $gpuperf gpus --json 2> errors.txt | head -c 1 > /dev/null
  test ! -s errors.txt
  status=0 && $gpuperf check --gpu t4 --block 2048 > /dev/null || status=$?
  test "$status" = 1
  status=0 && $gpuperf check --gpu t5 --block 256 2> /dev/null || status=$?
  test "$status" = 2

  cat > use.mts << 'TS'
import { analyze, type Result } from 'gpuperf';
const result: Result = analyze([], { gpu: 'a100', fields: { block: 256, registers: 64 } }).results[0];
if (result.occupancy?.blocksPerSm !== 4) throw new Error('wrong occupancy');
TS
  "$root/node_modules/.bin/tsc" --strict --module nodenext --target es2023 use.mts
  node use.mjs
done
echo 'Both installs work.'
