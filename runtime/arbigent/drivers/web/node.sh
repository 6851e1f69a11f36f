#!/bin/sh
# Starts Playwright's Node.js so that it outlives a signal to our whole process group, which `timeout` and CI runners
# send. The browser is then still there for `finally`. Playwright ends with us all the same, when its pipe closes.
export NODE_COMPILE_CACHE="${NODE_COMPILE_CACHE:-$ARBIGENT_NODE_CACHE}"
exec "${ARBIGENT_NODE:-${1%/*}/../node}" \
  --import 'data:text/javascript,for (const name of ["SIGTERM", "SIGHUP"]) process.on(name, () => {})' "$@"
