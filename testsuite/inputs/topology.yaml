- topology: loose
  flat: true
- topology: fabric
  cluster_default: true
  tree:
    switches:
      - switch: root
        children: s[1-2]
      - switch: s1
        nodes: g[1-2],n1
      - switch: s2
        nodes: n[2-4]
