# shellcheck shell=bash
# What the scripts of this folder share.

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# wait_for LOG COMMAND...: until the command succeeds, while the last background job lives.
wait_for() {
    local deadline=$((SECONDS + 1800))
    until "${@:2}" >/dev/null 2>&1; do
        if ! kill -0 $! 2>/dev/null || ((SECONDS > deadline)); then
            tail -n 30 "$1" >&2
            fail "this never succeeded: ${*:2}"
        fi
        sleep 0.2
    done
}

# Ends this shell's background jobs.
stop_jobs() {
    local job
    for job in $(jobs -p); do
        kill -KILL "$job" 2>/dev/null || true
        wait "$job" 2>/dev/null || true
    done
}

# make_certificate FOLDER: tls.crt and tls.key, for 127.0.0.1.
make_certificate() {
    mkdir -p "$1"
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -keyout "$1/tls.key" -out "$1/tls.crt" 2>/dev/null
}
