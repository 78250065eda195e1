"""Logins by AWS's IAM, against stand-ins on loopback."""
