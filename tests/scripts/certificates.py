"""Certificates for the tests of TLS, made by the openssl command."""
import subprocess


def make_chain(folder):
    """Gives the paths of a root, of a chain for localhost through an intermediate authority, and of its key."""
    def issue(name, issuer, *extensions):
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2", "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        command += ["-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.key"] if issuer else []
        subprocess.run(command + [word for each in extensions for word in ("-addext", each)], cwd=folder, check=True, capture_output=True)
        return (folder / f"{name}.pem").read_text()

    issue("root", None, "keyUsage=keyCertSign")
    middle = issue("middle", "root", "keyUsage=keyCertSign")
    leaf = issue("leaf", "middle", "basicConstraints=CA:FALSE", "subjectAltName=DNS:localhost,IP:127.0.0.1")
    (folder / "chain.pem").write_text(leaf + middle)
    return str(folder / "root.pem"), str(folder / "chain.pem"), str(folder / "leaf.key")
