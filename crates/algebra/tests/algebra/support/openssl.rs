//! OpenSSL 3's libcrypto, loaded at run time so that building the tests needs no headers.

use std::ffi::{CString, c_int, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use libloading::Library;

type Handle = *mut c_void;

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    // SAFETY: libcrypto's initialisers have no preconditions.
    ["libcrypto.so.3", "libcrypto.3.dylib"]
        .into_iter()
        .find_map(|name| unsafe { Library::new(name) }.ok())
});

pub fn is_present() -> bool {
    LIBRARY.is_some()
}

/// Calls a libcrypto function, with the argument types as they are written.
macro_rules! call {
    ($name:ident($($argument:expr),*) -> $result:ty) => {{
        let library = LIBRARY.as_ref().unwrap();
        // SAFETY: each use follows the function's manual page, with live objects and buffers.
        unsafe {
            library.get::<unsafe extern "C" fn($(call!(@infer $argument)),*) -> $result>(stringify!($name))
                .unwrap()($($argument),*)
        }
    }};
    (@infer $argument:expr) => { _ };
}

const NULL: Handle = null_mut();
const UNCOMPRESSED: c_int = 4;

fn number(bytes: &[u8]) -> Handle {
    call!(BN_bin2bn(bytes.as_ptr(), bytes.len() as c_int, NULL) -> Handle)
}

/// A named curve. Its objects are few and live as long as the test, so they are not freed.
pub struct Group {
    name: CString,
    group: Handle,
}

impl Group {
    pub fn named(name: &str) -> Self {
        let name = CString::new(name).unwrap();
        let nid = call!(OBJ_sn2nid(name.as_ptr()) -> c_int);
        let group = call!(EC_GROUP_new_by_curve_name(nid) -> Handle);
        assert!(!group.is_null(), "OpenSSL lacks {name:?}");
        Self { name, group }
    }

    /// `scalar` times a point, or times the generator.
    pub fn mul(&self, scalar: &[u8], point: Option<&[u8]>) -> Vec<u8> {
        let [product, base] = [(); 2].map(|()| call!(EC_POINT_new(self.group) -> Handle));
        let done = match point {
            None => {
                call!(EC_POINT_mul(self.group, product, number(scalar), NULL, NULL, NULL) -> c_int)
            }
            Some(point) => {
                assert_eq!(
                    call!(EC_POINT_oct2point(self.group, base, point.as_ptr(), point.len(), NULL) -> c_int),
                    1
                );
                call!(EC_POINT_mul(self.group, product, NULL, base, number(scalar), NULL) -> c_int)
            }
        };
        assert_eq!(done, 1);
        let mut encoded = vec![0u8; 200];
        let length = call!(EC_POINT_point2oct(self.group, product, UNCOMPRESSED, encoded.as_mut_ptr(), encoded.len(), NULL) -> usize);
        encoded.truncate(length);
        encoded
    }

    /// A key for the curve's usual scheme.
    pub fn key(&self, public: &[u8], secret: Option<&[u8]>) -> Key {
        let build = call!(OSSL_PARAM_BLD_new() -> Handle);
        call!(OSSL_PARAM_BLD_push_utf8_string(build, c"group".as_ptr(), self.name.as_ptr(), 0usize) -> c_int);
        call!(OSSL_PARAM_BLD_push_octet_string(build, c"pub".as_ptr(), public.as_ptr(), public.len()) -> c_int);
        if let Some(secret) = secret {
            call!(OSSL_PARAM_BLD_push_BN(build, c"priv".as_ptr(), number(secret)) -> c_int);
        }
        let parameters = call!(OSSL_PARAM_BLD_to_param(build) -> Handle);
        let is_sm2 = self.name.as_bytes() == b"SM2";
        let kind = if is_sm2 { c"SM2" } else { c"EC" };
        let context = call!(EVP_PKEY_CTX_new_from_name(NULL, kind.as_ptr(), NULL) -> Handle);
        let (mut key, whole_key_pair): (Handle, c_int) = (NULL, 0x87);
        call!(EVP_PKEY_fromdata_init(context) -> c_int);
        assert_eq!(
            call!(EVP_PKEY_fromdata(context, &raw mut key, whole_key_pair, parameters) -> c_int),
            1
        );
        Key { key, is_sm2 }
    }
}

/// Signs and verifies DER signatures of messages: SM3 with the default ID on SM2, else SHA-256.
pub struct Key {
    key: Handle,
    is_sm2: bool,
}

impl Key {
    fn start(&self, signing: bool) -> Handle {
        let context = call!(EVP_MD_CTX_new() -> Handle);
        let hash =
            if self.is_sm2 { call!(EVP_sm3() -> Handle) } else { call!(EVP_sha256() -> Handle) };
        let mut key_context = NULL;
        let started = if signing {
            call!(EVP_DigestSignInit(context, &raw mut key_context, hash, NULL, self.key) -> c_int)
        } else {
            call!(EVP_DigestVerifyInit(context, &raw mut key_context, hash, NULL, self.key) -> c_int)
        };
        assert_eq!(started, 1);
        if self.is_sm2 {
            let id = c"1234567812345678";
            assert_eq!(
                call!(EVP_PKEY_CTX_set1_id(key_context, id.as_ptr(), id.count_bytes() as c_int) -> c_int),
                1
            );
        }
        context
    }

    pub fn sign(&self, message: &[u8]) -> Vec<u8> {
        let (context, mut signature, mut length) = (self.start(true), vec![0u8; 200], 200usize);
        let signed = call!(EVP_DigestSign(context, signature.as_mut_ptr(), &raw mut length, message.as_ptr(), message.len()) -> c_int);
        assert_eq!(signed, 1);
        call!(EVP_MD_CTX_free(context) -> ());
        signature[..length].to_vec()
    }

    pub fn verifies(&self, signature: &[u8], message: &[u8]) -> bool {
        let context = self.start(false);
        let verdict = call!(EVP_DigestVerify(context, signature.as_ptr(), signature.len(), message.as_ptr(), message.len()) -> c_int);
        call!(EVP_MD_CTX_free(context) -> ());
        verdict == 1
    }
}
