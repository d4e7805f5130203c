# A contract that lets probes post alerts, which have no item route.
operations:
  postAlerts: {probe: true}
