package listen

import "testing"

func TestTheDefaultRouteIsNotTheFirstInterfaces(t *testing.T) {
	const table = `Iface	Destination	Gateway 	Flags	RefCnt	Use	Metric	Mask		MTU	Window	IRTT
tun0	0000080A	00000000	0001	0	0	0	00FFFFFF	0	0	0
tun0	00000000	0100080A	0003	0	0	0	00000080	0	0	0
wlan0	00000000	0101A8C0	0003	0	0	600	00000000	0	0	0
eth0	00000000	0100A8C0	0003	0	0	100	00000000	0	0	0
`
	if got := defaultInterface(table); got != "eth0" {
		t.Errorf("chose %q", got)
	}
	if got := defaultInterface("garbage\n"); got != "" {
		t.Errorf("chose %q from no routes", got)
	}
}
