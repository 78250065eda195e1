"""A certificate authority for one test run."""

import datetime
import ipaddress
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.process import LOOPBACK, unique


@dataclass(frozen=True)
class Identity:
    cert: Path
    key: Path


class Authority:
    """Writes its certificate to `self.cert`, and those that it issues beside it."""

    def __init__(self, folder):
        self.cert = Path(folder) / "ca.pem"
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = _name(unique("kspec test CA"))
        self._sign(self.cert, self._name, self._key, x509.BasicConstraints(True, None))

    def issue(self, name):
        """A certificate for a server on loopback, or for the client `name`."""
        identity = Identity(self.cert.with_name(f"{name}.pem"), self.cert.with_name(f"{name}.key"))
        key = ec.generate_private_key(ec.SECP256R1())
        hosts = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address(LOOPBACK))]
        self._sign(identity.cert, _name(name), key, x509.SubjectAlternativeName(hosts))
        identity.key.touch(mode=0o600)
        identity.key.write_bytes(
            key.private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.PKCS8,
                serialization.NoEncryption(),
            )
        )
        return identity

    def _sign(self, path, subject, key, extension):
        now = datetime.datetime.now().astimezone()
        certificate = (
            x509.CertificateBuilder()
            .subject_name(subject)
            .issuer_name(self._name)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - datetime.timedelta(days=1))
            .not_valid_after(now + datetime.timedelta(days=30))
            .add_extension(extension, critical=False)
            .sign(self._key, hashes.SHA256())
        )
        path.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))


def _name(common_name):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
