"""Places of a password, at ``§``, where no name is assigned to."""

_COMMANDS = r"""
redis-cli -h cache -a § ping
docker exec cache /usr/bin/redis-cli --no-auth-warning -a '§' info
redis-cli AUTH app §
redis-cli config set requirepass §
redis-server --requirepass § --port 6380
mongosh "mongodb://db/shop?a=1&b=2" -u app -p § --quiet
mongodump -u app -p"§" --db shop
mysql -h mysql -uroot -p'§' shop
mysqladmin -u root password '§'
sqlcmd.exe -S db -U sa -P § -Q "SELECT 1"
ssh db "sqlcmd -U sa -P \"§\""
bcp shop.dbo.carts out a.dat -U sa -P§ -c
sqlplus -s app/§@db:1521/shop
expdp userid=system/§@shop directory=dumps
db2 connect to shop user app using §
cqlsh db -u app -p §
cypher-shell -u neo4j -p §
influx -username app -password §
ldapsearch -x -D "cn=admin,dc=shop" -w § -b dc=shop
ldappasswd -s § uid=bob
smbclient //nas/share -U 'SHOP\bob%§'
lftp -u bob,§ ftp.example.com
http -a bob:§ example.com
curl -su bob:§ example.com
curl -x proxy:3128 -U bob:§ example.com
etcdctl --user root:§ get a
sshpass -p § ssh -p 2222 bob@box
plink -ssh bob@box -pw §
ssh-keygen -t ed25519 -N "§" -f id
xfreerdp /u:bob /p:§ /v:box
ipmitool -H bmc -U admin -P § power on
snmpwalk -v3 -u bob -a SHA -A § box
mosquitto_pub -u bob -P § -t a
mosquitto_passwd -b /etc/mosquitto/passwd bob §
rabbitmqctl change_password bob '§'
htpasswd -cbB /etc/nginx/htpasswd bob §
htpasswd -nb bob § > users
wpa_passphrase "Home Net" §
nmcli dev wifi connect home password §
mc alias set store http://localhost:9000 admin §
net user bob § /add
net use Z: \\nas\share § /user:bob
keytool -list -storepass § -keystore a.jks
openssl pkcs12 -export -passout pass:§ -out a.p12
openssl enc -aes-256-cbc -k § -in a
openssl passwd -6 §
zip -rP § a.zip a
7z a -p§ a.7z a
security unlock-keychain -p § build.keychain
helm registry login example.com -u bob -p §
twine upload -u bob -p § dist/a.whl
shopctl sync -u bob -p §
ConvertTo-SecureString "§" -AsPlainText -Force
New-LocalUser bob -Password '§'
echo § | sudo -S apt update
printf '%s\n' "§" | sudo -kS true
sudo -S apt update <<< '§'
echo 'bob:§' | sudo chpasswd
echo "§" | docker login -u bob --password-stdin
echo § | passwd --stdin bob
echo -n 'bob:§' | base64
isql shop sa §
mkpasswd -m sha-512 §
grafana-cli admin reset-admin-password §
"""
_SQL = r"""
ALTER ROLE app PASSWORD '§';
create role app nosuperuser password E'§';
psql -c "alter user app with password \"§\""
psql -c 'ALTER USER app PASSWORD '\''§'\'';'
ALTER ROLE app PASSWORD $$§$$;
CREATE USER 'app'@'%' IDENTIFIED WITH caching_sha2_password BY '§';
ALTER USER app IDENTIFIED BY "§";
create user app identified by §;
SET PASSWORD FOR 'app'@'%' = '§';
SET PASSWORD = PASSWORD('§');
CREATE LOGIN app WITH PASSWORD = '§';
CREATE USER MAPPING FOR app SERVER far OPTIONS (user 'app', password '§');
INSERT INTO users (made, name, password) VALUES (now(), 'bob', '§');
PRAGMA key = '§';
SELECT crypt('§', gen_salt('bf'));
"""
_SETTINGS = r"""
db.example.com:5432:shop:app:§
echo '*:*:*:app:§' >> ~/.pgpass
requirepass §
masterauth "§"
sentinel auth-pass main §
ACL SETUSER app on >§ ~* +@all
rootpw §
auth_pass §
stats auth admin:§
psk="§"
[smtp.example.com]:587 bob@example.com:§
{ user: 'bob', pass: '§' }
{"user": "bob", "pass": "§"}
creds: bob:§
user app on >§ ~* +@all
the password for the staging box is §
jdbc:oracle:thin:app/§@db:1521:shop
app:§@db.example.com:5432/shop
"""
_CALLS = r"""
requests.get(url, auth=('bob', '§'))
HTTPBasicAuth(user, "§")
req.SetBasicAuth("bob", "§")
smtp.login("bob@example.com", "§")
ssh.connect(host, 22, "bob", "§")
btoa("bob:§")
db.auth("app", "§")
redis.auth("§")
new NetworkCredential("bob", "§")
DriverManager.getConnection(url(), "app", "§");
new PDO('mysql:host=db;dbname=shop', 'app', '§');
mysqli_connect("db", "app", "§", "shop");
new Sequelize('shop', 'app', '§', { host })
pymysql.connect("db", "app", "§", "shop")
cx_Oracle.connect("app", "§", "db/shop")
neo4j.auth.basic('neo4j', '§')
smtp.PlainAuth("", "bob", "§", host)
"""
#: These are known only at the start of a line.
_LINES = (
    "machine example.com\n  login bob\n  password §",
    "host smtp.example.com\npassword §",
    "smtp:\n  user: bob\n  pass: §",
    "127.0.0.1:6379> AUTH §",
    "username bob privilege 15 password 0 §",
    "enable secret §",
)

LOGINS = [
    *filter(None, (_COMMANDS + _SQL + _SETTINGS + _CALLS).splitlines()),
    *(f"\n{lines}\n" for lines in _LINES),
]
