#pragma once

// Self-signed certificates, for the tests and the benchmarks of TLS.

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <filesystem>
#include <memory>
#include <stdexcept>

namespace test {

/// Writes a certificate for "localhost" and 127.0.0.1 that ends in `days`, and its key, to one PEM file.
inline void write_certificate(const std::filesystem::path& path, long days = 1) {
    constexpr long day_seconds = 86'400;
    const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> maker{
        EVP_PKEY_CTX_new_id(EVP_PKEY_ED25519, nullptr), EVP_PKEY_CTX_free};
    EVP_PKEY* made = nullptr;
    EVP_PKEY_keygen_init(maker.get());
    EVP_PKEY_keygen(maker.get(), &made);
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{made, EVP_PKEY_free};

    const std::unique_ptr<X509, decltype(&X509_free)> certificate{X509_new(), X509_free};
    X509* fields = certificate.get();
    X509_set_version(fields, 2);
    X509_gmtime_adj(X509_getm_notBefore(fields), -9 * day_seconds);
    X509_gmtime_adj(X509_getm_notAfter(fields), days * day_seconds);
    X509_set_pubkey(fields, made);
    const std::u8string subject = path.filename().u8string();
    X509_NAME_add_entry_by_txt(X509_get_subject_name(fields), "CN", MBSTRING_UTF8,
                               reinterpret_cast<const unsigned char*>(subject.c_str()), -1, -1, 0);
    X509_set_issuer_name(fields, X509_get_subject_name(fields));
    X509_EXTENSION* names = X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1");
    X509_add_ext(fields, names, -1);
    X509_EXTENSION_free(names);

    const std::unique_ptr<BIO, decltype(&BIO_free)> file{BIO_new_file(path.string().c_str(), "w"), BIO_free};
    if (X509_sign(fields, made, nullptr) == 0 || PEM_write_bio_X509(file.get(), fields) != 1 ||
        PEM_write_bio_PrivateKey(file.get(), made, nullptr, nullptr, 0, nullptr, nullptr) != 1) {
        throw std::runtime_error{"cannot make a certificate"};
    }
}

} // namespace test
