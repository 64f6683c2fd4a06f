apiVersion: v1
kind: Namespace
metadata:
  name: tickwork
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
