# Prices, error rules, alerts and retention. After a change: docker compose restart toolglass
#
# retention:
#   days: 90
#   contentDays: 14
