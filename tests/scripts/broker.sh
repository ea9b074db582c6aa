#!/usr/bin/env bash
# A throw-away RabbitMQ node: loopback only, all state under DIR, no system service.
#
#   broker.sh create DIR AMQP_PORT DIST_PORT EPMD_PORT [CONF_LINES [PLUGIN,...]]
#   broker.sh join   DIR FIRST_DIR before its first start, makes it a node of the same cluster
#   broker.sh start  DIR           returns once the node takes connections; keeps earlier data
#   broker.sh signal DIR NAME      TERM and KILL return once the node is gone
#   broker.sh ctl    DIR ARGS...   rabbitmqctl
#   broker.sh eval   DIR ERLANG    far cheaper than rabbitmqctl, which boots a VM of its own
#   broker.sh guard  DIR           when stdin closes, ends the node and removes DIR
#
# CAKE_RABBITMQ_PREFIX names a conda-forge environment to use instead of Debian's package.
set -euo pipefail

die() { echo "broker.sh: $*" >&2; exit 1; }
listening() { (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# Prints the pid in DIR/NAME.pid only while that process carries our mark,
# so that a stale file never gets another process signalled.
live_pid() {
    local pid
    pid=$(cat "$dir/$1.pid" 2>/dev/null) || return 1
    grep -qzxF "THROWAWAY_BROKER=$dir" "/proc/$pid/environ" 2>/dev/null && echo "$pid"
}

end() {
    local pid
    pid=$(live_pid "$1") || return 0
    kill "-$2" "$pid" 2>/dev/null || true
    while live_pid "$1" >/dev/null; do sleep 0.05; done
}

end_node() {
    local pid
    end node "$1"
    # A node that is still booting has no pid file yet, but shares its launcher's process group.
    if pid=$(live_pid launcher); then kill -KILL -- "-$pid" 2>/dev/null || true; fi
}

create() {
    local amqp=$1 dist=$2 epmd=$3 prefix=${CAKE_RABBITMQ_PREFIX:-}
    # Debian's /usr/sbin wrappers switch to the rabbitmq user; the real scripts run as anyone.
    local bin=/usr/lib/rabbitmq/bin
    if [ -n "$prefix" ]; then bin=$prefix/lib/rabbitmq/sbin; fi
    [ -x "$bin/rabbitmq-server" ] || die "no rabbitmq-server in $bin; tests/run installs it"

    printf '%s\n' "listeners.tcp.1 = 127.0.0.1:$amqp" "log.console = true" "log.file = false" \
        "${4:-}" >"$dir/rabbitmq.conf"
    echo "[${5:-}]." >"$dir/enabled_plugins"
    # These two empty files keep the system's own from being read.
    echo '[].' >"$dir/advanced.config"
    : >"$dir/rabbitmq-env.conf"
    local loopback='-kernel inet_dist_use_interface {127,0,0,1}'
    printf 'export %q\n' \
        "PATH=$bin:${prefix:+$prefix/bin:$prefix/lib/erlang/bin:}$PATH" "HOME=$dir" LC_ALL=C.UTF-8 \
        ERL_EPMD_ADDRESS=127.0.0.1 "ERL_EPMD_PORT=$epmd" "ERL_CRASH_DUMP=$dir/erl_crash.dump" \
        "RABBITMQ_NODENAME=node$amqp@localhost" "AMQP_PORT=$amqp" "RABBITMQ_DIST_PORT=$dist" \
        "RABBITMQ_CONF_ENV_FILE=$dir/rabbitmq-env.conf" "RABBITMQ_CONFIG_FILE=$dir/rabbitmq.conf" \
        "RABBITMQ_ADVANCED_CONFIG_FILE=$dir/advanced.config" \
        "RABBITMQ_ENABLED_PLUGINS_FILE=$dir/enabled_plugins" "RABBITMQ_PID_FILE=$dir/node.pid" \
        "RABBITMQ_MNESIA_BASE=$dir/data" "RABBITMQ_LOG_BASE=$dir/log" \
        "RABBITMQ_CTL_ERL_ARGS=$loopback" \
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=$loopback +sbwt none +sbwtdcpu none +sbwtdio none" \
        >"$dir/env"
}

# The nodes of a cluster share a cookie and an epmd, which the first one owns.
join() {
    local first=$1 seed epmd
    # shellcheck source=/dev/null
    read -r seed epmd < <(. "$first/env" && echo "$RABBITMQ_NODENAME $ERL_EPMD_PORT")
    cp -p "$first/.erlang.cookie" "$dir"
    echo "export ERL_EPMD_PORT=$epmd" >>"$dir/env"
    printf 'cluster_formation.%s\n' "peer_discovery_backend = classic_config" \
        "classic_config.nodes.1 = $seed" "classic_config.nodes.2 = $RABBITMQ_NODENAME" \
        >>"$dir/rabbitmq.conf"
}

start() {
    local deadline=$((SECONDS + 180)) launcher
    end_node TERM
    cd "$dir"
    # Our own epmd, in the foreground on a private port; otherwise Erlang leaves a daemon behind.
    if ! listening "$ERL_EPMD_PORT"; then
        THROWAWAY_BROKER=$dir epmd </dev/null >epmd.log 2>&1 &
        echo $! >epmd.pid
    fi
    until listening "$ERL_EPMD_PORT"; do
        [ "$SECONDS" -lt "$deadline" ] || die "epmd did not start: $(cat epmd.log)"
        sleep 0.05
    done
    : >node.log
    THROWAWAY_BROKER=$dir setsid rabbitmq-server </dev/null >>node.log 2>&1 &
    launcher=$!
    echo "$launcher" >launcher.pid
    until grep -q 'Server startup complete' node.log && listening "$AMQP_PORT"; do
        if ! kill -0 "$launcher" 2>/dev/null || [ "$SECONDS" -ge "$deadline" ]; then
            die "the node did not start: $(tail -n 30 node.log)"
        fi
        sleep 0.1
    done
}

signal() {
    case $1 in
    TERM | KILL) end_node "$1" ;;
    *) kill "-$1" "$(live_pid node)" ;;
    esac
}

[ $# -ge 2 ] || die "usage: broker.sh create|join|start|signal|ctl|eval|guard DIR ..."
verb=$1 dir=$(realpath "$2")
shift 2
# shellcheck source=/dev/null
if [ -e "$dir/env" ]; then . "$dir/env"; fi

case $verb in
create | join | start | signal) "$verb" "$@" ;;
ctl) exec rabbitmqctl "$@" ;;
eval) erl_call -address "127.0.0.1:$RABBITMQ_DIST_PORT" -R -e <<<"$1" ;;
guard)
    cat >/dev/null
    end_node KILL
    end epmd KILL
    if [ -e "$dir/rabbitmq.conf" ]; then rm -rf "$dir"; fi
    ;;
*) die "unknown command: $verb" ;;
esac
