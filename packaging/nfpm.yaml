# The .deb and .rpm packages. scripts/dist fills the folder "package" and sets the variables.
name: pipecrawl
version: ${VERSION}
release: "1"
arch: ${ARCH}
section: web
priority: optional
maintainer: ${MAINTAINER}
description: |
  website crawler, sitemap writer and link checker
  pipecrawl lists every URL of a website, with or without a sitemap, and
  everything that the site links out to. It writes sitemaps, audits a site or
  a built folder, and reads access logs.
recommends: [ca-certificates]
suggests: [chromium]
umask: 0o022
contents:
  - { src: package/usr, dst: /usr, type: tree }
  - { src: package/zsh, dst: /usr/share/zsh/vendor-completions/_pipecrawl, packager: deb }
  - { src: package/zsh, dst: /usr/share/zsh/site-functions/_pipecrawl, packager: rpm }
  - { src: package/lintian-overrides, dst: /usr/share/lintian/overrides/pipecrawl, packager: deb }
overrides:
  rpm:
    depends: [bash, findutils]
