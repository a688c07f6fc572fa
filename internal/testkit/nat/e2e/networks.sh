# The tests run this in their own namespaces, where they have made a tunnel for each line to the internet.
#
#   home 192.168.1.2 ---- home-nat 198.18.1.2 ----+
#   away 192.168.2.2 ---- away-nat 198.18.2.2 ----+---- public 198.18.0.1
#
# The tests themselves, and their browsers, are away.
set -eu
mkdir -p /run/netns
mount -t tmpfs none /run/netns
ip netns attach away "$PPID"
for name in public home home-nat away-nat; do
	ip netns add "$name"
	ip -n "$name" link set lo up
done
ip link set lo up

# line NAMESPACE ADDRESS
line() {
	ip link set "$1" netns "$1"
	ip -n "$1" link set "$1" name wan
	ip -n "$1" addr add "$2/32" dev wan
	ip -n "$1" link set wan up
	ip -n "$1" route add default dev wan
}

# house NAMESPACE NUMBER puts a machine behind a router that is set up as a home's is.
house() {
	nat=$1-nat
	line "$nat" "198.18.$2.2"
	ip -n "$nat" link add name lan type veth peer name eth0 netns "$1"
	ip -n "$nat" addr add "192.168.$2.1/24" dev lan
	ip -n "$1" addr add "192.168.$2.2/24" dev eth0
	ip -n "$nat" link set lan up
	ip -n "$1" link set eth0 up
	ip -n "$1" route add default via "192.168.$2.1"
	ip netns exec "$nat" sh -c 'echo 1 >/proc/sys/net/ipv4/ip_forward'
	ip netns exec "$nat" nft -f - <<-RULES
		table ip router {
			chain out { type nat hook postrouting priority srcnat; oifname wan masquerade; }
			chain in { type filter hook input priority filter; iifname wan drop; }
			chain through { type filter hook forward priority filter; iifname wan ct state new drop; }
		}
	RULES
}

line public 198.18.0.1
house home 1
house away 2
