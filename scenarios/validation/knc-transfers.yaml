# Single transfers over PCIe, blocking or queued.
machine: knc-7120p
workload: transfers.py
check: false
