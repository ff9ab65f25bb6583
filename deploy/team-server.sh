#!/usr/bin/env bash
# The dashboard behind nginx, with TLS and a password. It stops if either of the two stops.
set -euo pipefail

secrets="${1:?Give the folder that holds users, cert.pem and key.pem.}"
host="${FSOCORE_HOST:?Set FSOCORE_HOST to the name by which browsers reach this server.}"
app_port="${FSOCORE_APP_PORT:-8501}"
for name in users cert.pem key.pem; do
  if [[ ! -r "$secrets/$name" || ! -s "$secrets/$name" ]]; then
    echo "Error: $secrets/$name is missing, empty or unreadable. See docs/deploy.md." >&2
    exit 2
  fi
done

work="$(mktemp -d)"
trap 'kill $(jobs -p) 2> /dev/null; rm -rf "$work"' EXIT
ln -s "$(cd "$secrets" && pwd)"/{users,cert.pem,key.pem} "$work"
sed -e "s/@LISTEN@/${FSOCORE_LISTEN:-8443}/" -e "s/@APP_PORT@/$app_port/" \
  "$(dirname "$0")/nginx.conf" > "$work/nginx.conf"

STREAMLIT_SERVER_HEADLESS=true fsocore app --port "$app_port" --allow-host "$host" &
# Started by root, nginx would hand over to a user who cannot read the passwords.
as_root=()
((EUID != 0)) || as_root=(-g "user root;")
PATH="$PATH:/usr/sbin" nginx -e stderr -p "$work" -c nginx.conf "${as_root[@]}" &
wait -n
